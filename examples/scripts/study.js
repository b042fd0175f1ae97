// Runs a study and writes its report under results/: node study.js [MODEL] [DATA]
import { fileURLToPath } from "node:url";
import { readDataset, study, writeReport } from "residprobe";

const example = fileURLToPath(new URL("../pressure.json", import.meta.url));
const [model = "gpt2", data = example] = process.argv.slice(2);

const result = await study(await readDataset(data), { models: [model], onWarning: console.warn });
for (const { layer, accuracy, verdict } of result.models[0].layers) {
  console.log(`layer ${layer}: ${accuracy.toFixed(2)}, ${verdict}`);
}

const { page } = await writeReport(result);
console.log(`Report: ${page}`);
