// Rewrites examples/crossed.json from the word lists in this folder.
import { writeFileSync } from "node:fs";
import { crossedDataset } from "./pairs.js";

const json = JSON.stringify(crossedDataset(), null, 2);
writeFileSync(new URL("../crossed.json", import.meta.url), `${json}\n`);
