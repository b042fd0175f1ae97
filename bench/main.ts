// npm run bench -- [SUITE]... [--data PAIRS [--with FILE]...] [--gguf FILE]... [--depth N]
// Prints Markdown tables. docs/performance.md says what each suite measures, and docs/method.md
// what `calibration` does.
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { readPrompts } from "../dist/index.js";
import { kernelLevel } from "../dist/native/load.js";
import { threadCount } from "../dist/native/machine.js";
import { accuracy } from "./accuracy.ts";
import { calibration } from "./calibration/index.ts";
import { commands } from "./commands.ts";
import { headline, many, precisions, shapes } from "./extraction.ts";
import { generation, patching } from "./generation.ts";
import { ggufFiles, largeGguf } from "./gguf.ts";
import { largeModels } from "./large-models.ts";
import { probes } from "./probes.ts";
import { EXAMPLE } from "./workloads.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    data: { type: "string", default: EXAMPLE },
    with: { type: "string", multiple: true, default: [] },
    gguf: { type: "string", multiple: true, default: [] },
    depth: { type: "string", default: "32" },
  },
});
const { data, with: joined } = values;
const { prompts } = await readPrompts(data, { with: joined });
const texts = prompts.slice(0, 150).map(({ text }) => text);

const SUITES: Record<string, () => unknown> = {
  headline: () => headline(texts),
  accuracy: () => accuracy(texts),
  shapes,
  many,
  precisions: () => precisions(texts),
  generation: () => generation(texts),
  patching: () => patching(texts),
  probes,
  commands: () => commands(data, joined),
  large: () => largeModels(texts, data, joined),
  gguf: () => ggufFiles(texts, values.gguf),
  "gguf-large": () =>
    largeGguf(texts, { data, joined, files: values.gguf, depth: Number(values.depth) }),
  calibration,
};

const known = Object.keys(SUITES);
const unknown = positionals.find((name) => !known.includes(name));
if (unknown) throw new Error(`There is no suite "${unknown}". Choose from ${known.join(", ")}.`);
console.log(
  `${cpus()[0].model}, ${threadCount()} threads, ${kernelLevel()} kernels, Node ${process.version}`,
);
const usual = known.filter((name) => values.gguf.length > 0 || !name.startsWith("gguf"));
for (const name of positionals.length > 0 ? positionals : usual) await SUITES[name]();
