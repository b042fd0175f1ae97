// Rolldown's settings. Node spends time on each module that it loads, and a command needs hundreds,
// so the two entry points that tsc wrote are replaced by bundles of a few files.
import { join } from "node:path";
import { ROOT, readJson } from "./commands.js";

/**
 * The packages that most runs load. They and their dependencies are in THIRD-PARTY-NOTICES.md.
 * string-width 8 is slow to load, so it stays at 7, and yargs at 18.0, which uses that.
 */
const BUNDLED = [
  "env-paths",
  "fastest-levenshtein",
  "papaparse",
  "pure-rand",
  "string-width",
  "wrap-ansi",
  "yargs",
  "zod",
];

const { dependencies } = readJson(join(ROOT, "package.json"));
const external = Object.keys(dependencies)
  .filter((name) => !BUNDLED.includes(name))
  .map((name) => new RegExp(`^${name}(/|$)`));

export default ["index", "cli/main"].map((entry) => ({
  input: { [entry]: `src/${entry}.ts` },
  platform: "node",
  external,
  output: { dir: "dist", chunkFileNames: "chunks/[name]-[hash].js", comments: false },
}));
