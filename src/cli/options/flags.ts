// The flags that several commands share. Each has the name of the library's option, whose schema
// checks its value.

import { SITES } from "../../model/readout.js";
import { NAMED_POSITIONS } from "../../model/text/positions.js";
import { byteSize, layerList, numberOrText, phrases } from "./values.js";

export interface Flag {
  describe: string;
  /** Default: it takes a value. */
  isSwitch?: boolean;
  /** It may be given several times, and its values become one list. */
  repeats?: boolean;
  /** Turns what was typed into the option's value. Default: the text itself. */
  read?(text: string): unknown;
  /** The heading that the help lists it under. */
  group?: string;
  alias?: string;
  hidden?: boolean;
}

export type Flags = Record<string, Flag>;

export const toggle = (describe: string): Flag => ({ describe, isSwitch: true });
export const number = (describe: string): Flag => ({ describe, read: numberOrText });

function amend<Given extends Flags>(flags: Given, change: Partial<Flag>): Given {
  const entries = Object.entries(flags).map(([name, flag]) => [name, { ...flag, ...change }]);
  return Object.fromEntries(entries);
}

export function output(out: string, overwrite = "Replace that file if it exists"): Flags {
  return {
    json: toggle("Print one JSON document and nothing else"),
    out: { describe: out },
    overwrite: toggle(overwrite),
  };
}

export const ANSWER_OUTPUT = output("Write the answer to this file, as JSON if it ends in .json");
export const TABLE_OUTPUT = output("Write the answer to this .json, .csv or .txt file");
export const REPORT_OUTPUT = output(
  "The report's folder (default: a new one under results/)",
  "Replace an earlier run in that folder",
);

export const seed = number("For folds, shuffles and samples (default: 0)");
export const ignore: Flag = {
  describe: "Leave this column out of the baselines and of transfer. Repeat for several",
  repeats: true,
  group: "Data:",
};
export const strength = number(
  "How far, as a share of a residual's length. May be negative (default: 0.25)",
);

/** A command that gives no help for `answerColumns` takes the flag only to say why it cannot. */
export function question(answers: string, answerColumns = ""): Flags {
  return {
    answers: { describe: answers, read: phrases },
    answerColumns: { describe: answerColumns, read: phrases, hidden: answerColumns === "" },
    answerPrompt: { describe: "The wording put after each prompt (the default suits the model)" },
  };
}

/** `-m`, and how the model is loaded and text reaches it. */
export function model(
  describe = "A short name, hub id, folder, GGUF file or ollama:NAME (default: gpt2)",
  repeats = false,
): Flags {
  const flags = {
    model: { describe, alias: "m", repeats },
    precision: { describe: "q16, q8 or f32 (default: q16, or a saved probe's own)" },
    bos: toggle("Put a start token first, or --no-bos"),
    chat: toggle("Use the model's chat template, or --no-chat"),
    system: { describe: "The system message of a chat" },
    controlTokens: toggle("Read a literal <|endoftext|> as the control token"),
    threads: number("How many threads to use"),
    maxMemory: { describe: "The most memory to use: 500MB, 2GB", read: byteSize },
    cache: toggle("Reuse and store results, or --no-cache"),
  };
  return amend(flags, { group: "Model:" });
}

export const OTHER_WEIGHTS = amend(
  { otherWeights: toggle("Use the probe on other weights, such as another quantization") },
  { group: "Model:" },
);

export const PROBE_MODEL = {
  ...model("Where the probe's model is (default: as it records)"),
  ...OTHER_WEIGHTS,
};

/** Which residuals are read. */
export const READING = amend(
  {
    layers: {
      describe: "Indices and ranges from 0: 0,6,11 or 4-8, and -1 for the last (default: all)",
      repeats: true,
      read: layerList,
    },
    position: number(
      `${NAMED_POSITIONS.join(", ")}, a token's index or a range such as -4: (default: last)`,
    ),
    tokens: number("The most tokens to write, for the position generated (default: 15)"),
    site: { describe: `${SITES.join(", ")} (default: resid_post)` },
    center: toggle("Subtract each vector's own mean"),
  },
  { group: "Model:" },
);

/** For a command that reads in one fixed way, which a flag may repeat but not change. */
export const FIXED_READING = amend(READING, { hidden: true });

export const PROBE_LAYER = {
  layers: { ...READING.layers, describe: "The probe's layer, if it does not record one" },
};

/** For prompts that need no label. */
export const PROMPTS = amend(
  {
    with: { describe: "Join this file's columns by id. Repeat for several", repeats: true },
    text: { describe: "The column of prompts or conversations" },
    negative: { describe: "The column of each pair's negative text" },
    positive: { describe: "The column of each pair's positive text" },
    question: { describe: "The column of the question that both texts answer, or none" },
    decoy: { describe: "The column of decoys, or none" },
    systemColumn: { describe: "The column of system prompts, or none" },
    responseColumn: { describe: "The column of the assistant's replies, or none" },
    id: { describe: "The column that names each row, or none" },
    negatives: {
      describe: "A file of negative prompts, when DATA holds the positive ones",
      repeats: true,
    },
    sheet: { describe: "The sheet of a workbook, or list in a JSON object" },
    encoding: { describe: "The code page of a file that is not Unicode, such as windows-1251" },
    keepWhitespace: toggle("Do not trim the prompts"),
  },
  { group: "Data:" },
);

export const DATASET = amend(
  {
    ...PROMPTS,
    label: { describe: "The column of labels" },
    positiveLabel: { describe: "The label that counts as 1" },
    group: { describe: "The column of rows that stay in one fold, or none" },
  },
  { group: "Data:" },
);
