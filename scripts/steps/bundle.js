// Rolldown's settings. Node spends time on each module that it loads, and a command needs hundreds,
// so the two entry points that tsc wrote are replaced by bundles of a few files.
import { join } from "node:path";
import { ROOT, readJson } from "./commands.js";

/** The packages that most runs load. They and their dependencies are in THIRD-PARTY-NOTICES.md. */
const BUNDLED = [
  "env-paths",
  "fastest-levenshtein",
  "papaparse",
  "pure-rand",
  "wrap-ansi",
  "yargs",
  "zod",
];

/** Three versions of string-width would load at every start. This loads one, when a text needs it. */
const alias = { "string-width": join(ROOT, "src/formats/text-width.ts") };

const { dependencies } = readJson(join(ROOT, "package.json"));
const external = Object.keys(dependencies)
  .filter((name) => !BUNDLED.includes(name) && !(name in alias))
  .map((name) => new RegExp(`^${name}(/|$)`));

export default ["index", "cli/main"].map((entry) => ({
  input: { [entry]: `src/${entry}.ts` },
  platform: "node",
  external,
  resolve: { alias },
  output: { dir: "dist", chunkFileNames: "chunks/[name]-[hash].js", comments: false },
}));
