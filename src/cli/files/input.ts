import { existsSync, statSync } from "node:fs";
import type { Dataset, NamedPrompt, Prompts } from "../../data/dataset.js";
import { readDataset, readPrompts } from "../../data/index.js";
import { DATASET_OPTIONS } from "../../data/options.js";
import { InputError } from "../../errors.js";
import { flagOf } from "../../options.js";
import { DEFAULT_EXAMPLE } from "../../wording/command.js";
import { counted } from "../../wording/format.js";
import { type Args, optionsFor } from "../options/args.js";
import type { Session } from "../terminal/session.js";

const DATA_ENDING = /\.(csv|tsv|txt|json|jsonl|ndjson|xlsx?|parquet|npy|safetensors)$/i;
/** One word that starts as a path does, or has a backslash in it. */
const PATH_LIKE = /^(\.{0,2}\/|~\/)\S+$|^[\w.:-]*\\[\w.\\-]+$/;

/** Reads labelled prompts, and says at once how they were understood. */
export async function openDataset(path: string, args: Args, session: Session): Promise<Dataset> {
  const dataset = await readDataset(path, {
    ...optionsFor(DATASET_OPTIONS, args),
    ...session.task,
  });
  const { rows, decoys, labels } = dataset;
  const extra = decoys.length > 0 ? ` and ${counted(decoys.length, "decoy")}` : "";
  announce(path, counted(rows.length, "prompt") + extra, dataset, session);
  session.note(`Positive label: "${labels.positive}". Negative label: "${labels.negative}".`);
  dataset.warnings.forEach(session.warn);
  return dataset;
}

/** As `openDataset`, for prompts that need no label. */
export async function openPrompts(path: string, args: Args, session: Session): Promise<Prompts> {
  const read = await readPrompts(path, { ...optionsFor(DATASET_OPTIONS, args), ...session.task });
  announce(path, counted(read.prompts.length, "prompt"), read, session);
  read.warnings.forEach(session.warn);
  return read;
}

/** An existing file is data. Anything else is one prompt, unless it looks like a file's name. */
export async function openTextOrPrompts(
  operand: string,
  args: Args,
  session: Session,
): Promise<{ prompts: NamedPrompt[]; warnings: string[] }> {
  if (existsSync(operand) && !statSync(operand).isDirectory()) {
    return openPrompts(operand, args, session);
  }
  if (DATA_ENDING.test(operand) || PATH_LIKE.test(operand)) {
    throw new InputError(
      `There is no file ${operand}. If that is the prompt itself, put it in a .txt file.`,
    );
  }
  const unused = Object.keys(args).find((key) => key in DATASET_OPTIONS.shape);
  if (unused)
    throw new InputError(`${flagOf(unused)} is for a data file, but "${operand}" is not one.`);
  return { prompts: [{ id: "#1", text: operand }], warnings: [] };
}

function announce(path: string, amount: string, { roles }: Prompts | Dataset, session: Session) {
  const name = path === DEFAULT_EXAMPLE ? "the bundled example" : path;
  const columns = Object.entries(roles).map(([role, column]) => `${role} = ${column}`);
  session.note(`Read ${amount} from ${name}.`);
  const isPlainList = /\.txt$/i.test(path) && columns.length === 1 && roles.text === "text";
  if (!isPlainList) session.note(`Columns: ${columns.join(", ")}.`);
}
