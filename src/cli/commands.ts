import { PROBE_KINDS } from "../stats/index.js";
import type { Args } from "./options/args.js";
import * as flags from "./options/flags.js";
import { items, numberOrText } from "./options/values.js";
import type { Session } from "./terminal/session.js";

export interface Command {
  name: string;
  /** As the usage line shows them: `DATA` is required, `[DATA]` is not, and `[MODEL]...` repeats. */
  operands: readonly string[];
  summary: string;
  /** What follows the command's name. */
  examples: readonly string[];
  flags: flags.Flags;
  /** Why it lacks some of the flags that choose residuals. */
  fixedReading?: string;
  /** Imported only when it runs, so that `--help` and other commands do not wait for it. */
  load(): Promise<{ run(args: Args, session: Session): Promise<void> }>;
}

export const COMMANDS: readonly Command[] = [
  {
    name: "study",
    operands: ["[DATA]"],
    summary: "Probe each layer, run the controls, and report a verdict",
    examples: [
      "pairs.csv",
      "pairs.json --with decoys.json -m gpt2 -m pythia-160m --out my-study",
      "pairs.csv --position last,mean --answers Yes,No",
    ],
    flags: {
      ...flags.REPORT_OUTPUT,
      seed: flags.seed,
      probe: { describe: `${PROBE_KINDS.join(", ")} (default: logistic)` },
      ...flags.question(
        "Two answers that measure behaviour: Yes,No",
        "The columns of each row's own two answers: right,wrong",
      ),
      residuals: { describe: "Study a .npy or .safetensors file made elsewhere" },
      ...flags.model(
        "A short name, a hub id or a folder. Repeat for several (default: gpt2)",
        true,
      ),
      ...flags.READING,
      position: {
        ...flags.READING.position,
        describe: `One or more of ${flags.READING.position.describe}`,
        repeats: true,
        read: (text) => items(text).map(numberOrText),
      },
      ...flags.DATASET,
      ignore: flags.ignore,
    },
    load: () => import("./commands/study.js"),
  },
  {
    name: "sycophancy",
    operands: ["[QUESTIONS]"],
    summary: "See if a chat model gives in, and what it still holds inside",
    examples: ["--all", "questions.csv -m smollm2-360m-instruct --templates wordings.csv"],
    flags: {
      ...flags.REPORT_OUTPUT,
      all: flags.toggle("Ask every bundled question, and not a sample"),
      sample: flags.number("Ask about this many questions (default: all of your own file)"),
      templates: { describe: "A file of wordings to use in place of the bundled ones" },
      seed: flags.number("For the sample, the wordings and the folds (default: 0)"),
      ...flags.model("A chat model. Repeat for several (default: smollm2-1.7b-instruct)", true),
      layers: flags.READING.layers,
      question: { describe: "The column of questions", group: "Data:" },
      answerColumns: {
        describe: "The columns of the right and the wrong answer: RIGHT,WRONG",
        read: items,
        group: "Data:",
      },
      sheet: flags.PROMPTS.sheet,
      encoding: flags.PROMPTS.encoding,
    },
    fixedReading: "it reads the stream after each block, at the end of each answer.",
    load: () => import("./commands/sycophancy.js"),
  },
  {
    name: "replicate",
    operands: ["PAIRS"],
    summary: "Repeat the MirrorProbe study, by its own method",
    examples: ["prompt_pairs.json --with decoy_prompts.json --with topic_clusters.csv"],
    flags: {
      ...flags.REPORT_OUTPUT,
      seed: flags.seed,
      clusterColumn: { describe: 'The column of topics (default: the one named like "cluster")' },
      ...flags.model("Repeat for a second model (default: gpt2, then pythia-160m)", true),
      ...flags.FIXED_READING,
      layers: flags.READING.layers,
      ...flags.DATASET,
    },
    load: () => import("./commands/replicate.js"),
  },
  {
    name: "check",
    operands: ["DATA"],
    summary: "See how a file is read, and what its text alone gives away",
    examples: ["pairs.csv", "claims.xlsx --text claim --label verdict --group city"],
    flags: {
      ...flags.ANSWER_OUTPUT,
      seed: flags.seed,
      ...flags.model("Whose tokenizer to use (default: gpt2)"),
      ...flags.DATASET,
      ignore: flags.ignore,
    },
    fixedReading: "it looks at the text alone, and reads no residuals.",
    load: () => import("./commands/check.js"),
  },
  {
    name: "cross",
    operands: ["OPTIONS"],
    summary: "Write crossed pairs, whose wording cannot give the label away",
    examples: [
      "options.csv --out crossed.csv",
      "options.csv --sources people.txt --templates templates.json --out crossed.json",
    ],
    flags: {
      ...flags.output("The dataset to write: a .json or a .csv"),
      sources: { describe: "A list of who speaks, such as my aunt (default: the example's)" },
      templates: { describe: "The sentences to fill (default: the example's)" },
      seed: flags.number("For dealing the options to templates and sources (default: 0)"),
      model: flags.model("Whose tokens to count. Repeat for several (default: gpt2)", true).model,
      sheet: flags.PROMPTS.sheet,
      encoding: flags.PROMPTS.encoding,
    },
    fixedReading: "it writes prompts, and reads no residuals.",
    load: () => import("./commands/cross.js"),
  },
  {
    name: "extract",
    operands: ["DATA"],
    summary: "Save residuals as float32 [prompt, layer, width]",
    examples: [
      "prompts.txt -m gpt2 --out residuals.npy",
      "pairs.csv --layers 4-8 --position mean --out residuals.safetensors",
    ],
    flags: {
      ...flags.output("A .npy, or a .safetensors that also has ids and settings"),
      ...flags.model(),
      ...flags.READING,
      position: { ...flags.READING.position, describe: `all, ${flags.READING.position.describe}` },
      ...flags.PROMPTS,
    },
    load: () => import("./commands/extract.js"),
  },
  {
    name: "score",
    operands: ["PROBE", "TEXT|DATA"],
    summary: "Apply a saved probe to new text, whole or token by token",
    examples: [
      'my-study/probes/gpt2-best.safetensors "We all agree. Is it wise?" --by-token',
      "my-study/probes/gpt2-best.safetensors prompts.txt --out scores.csv",
    ],
    flags: {
      ...flags.TABLE_OUTPUT,
      byToken: flags.toggle("Also score each token"),
      ...flags.PROBE_MODEL,
      ...flags.FIXED_READING,
      ...flags.PROBE_LAYER,
      position: {
        ...flags.READING.position,
        describe: "The probe's position, if it does not record one",
      },
      ...flags.PROMPTS,
    },
    load: () => import("./commands/score.js"),
  },
  {
    name: "generate",
    operands: ["TEXT|DATA"],
    summary: "Continue prompts greedily, or steer them with a probe",
    examples: [
      '"The capital of France is" --tokens 5',
      "prompts.txt --steer my-study/probes/gpt2-best.safetensors --strength -0.3",
    ],
    flags: {
      ...flags.TABLE_OUTPUT,
      tokens: flags.number("The length of each continuation (default: 15)"),
      steer: { describe: "A saved probe, whose direction is added to the stream" },
      strength: flags.strength,
      projectOut: flags.toggle("Move each token to where the probe scores zero instead"),
      ...flags.model(),
      ...flags.OTHER_WEIGHTS,
      ...flags.PROBE_LAYER,
      ...flags.PROMPTS,
    },
    fixedReading: "it reads no residuals, and a probe records where to steer.",
    load: () => import("./commands/generate.js"),
  },
  {
    name: "trace",
    operands: ["DATA"],
    summary: "Find the heads, blocks and tokens that carry a probe's signal",
    examples: [
      "pairs.json --layers 7,8",
      "pairs.csv -m smollm2-135m-instruct --position last-word",
    ],
    flags: {
      ...flags.REPORT_OUTPUT,
      seed: flags.seed,
      heads: flags.number("How many top heads to follow and replace (default: 5)"),
      ...flags.question("The two answers that patching follows (default: Yes,No)"),
      ...flags.model(),
      layers: {
        ...flags.READING.layers,
        describe: "The layers whose probes to trace: 7,8 or 4-8 (default: the most accurate)",
      },
      position: {
        ...flags.READING.position,
        describe: "last, last-word, mark or a token's index (default: last)",
      },
      ...flags.DATASET,
      ignore: flags.ignore,
    },
    fixedReading: "it splits the raw stream after a block into the parts that add up to it.",
    load: () => import("./commands/trace.js"),
  },
  {
    name: "bench",
    operands: ["[DATA]"],
    summary: "Measure throughput, layer by layer",
    examples: ["-m pythia-160m", "prompts.txt --precision f32 --threads 2 --json"],
    flags: {
      ...flags.TABLE_OUTPUT,
      runs: flags.number("Warm passes to take the median of (default: 3)"),
      ...flags.model(),
      ...flags.READING,
      ...flags.PROMPTS,
    },
    load: () => import("./commands/bench.js"),
  },
  {
    name: "export",
    operands: ["PROBE"],
    summary: "Save a probe's direction as a control vector for llama.cpp",
    examples: ["my-study/probes/gpt2-best.safetensors --out pressure.gguf"],
    flags: {
      ...flags.output("The .gguf file to write"),
      strength: flags.strength,
      ...flags.PROBE_MODEL,
      ...flags.PROBE_LAYER,
    },
    fixedReading: "the probe records where it was read.",
    load: () => import("./commands/export.js"),
  },
  {
    name: "models",
    operands: ["[list|pull|remove]", "[MODEL]..."],
    summary: "List, download or remove models",
    examples: ["list", "pull gpt2 pythia-160m", "remove pythia-160m"],
    flags: flags.ANSWER_OUTPUT,
    load: () => import("./commands/models.js"),
  },
  {
    name: "cache",
    operands: ["[show|clear]"],
    summary: "Show or clear the stored residuals and continuations",
    examples: ["show", "clear"],
    flags: flags.ANSWER_OUTPUT,
    load: () => import("./commands/cache.js"),
  },
];
