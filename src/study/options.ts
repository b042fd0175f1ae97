import type { Model, ModelInfo, ModelOptions, Position, Residuals, Site } from "../model/types.js";
import type { Task } from "../task.js";
import type { ProbeKind } from "./result.js";

/** Options that `study`, `replicate` and `check` share. */
export interface RunSettings extends Task {
  /** For folds, shuffles and samples. Default: 0. */
  seed?: number;
  /** Used for the models that are given by name. */
  modelOptions?: ModelOptions;
  /** Called with each of the result's warnings as soon as it is known, the dataset's own first. */
  onWarning?: (warning: string) => void;
}

export interface StudyOptions extends RunSettings {
  /** A name's weights are loaded in its turn, and freed after. Default: gpt2, or none with `residuals`. */
  models?: readonly (Model | string)[];
  /** Made elsewhere, or the path of a .npy or .safetensors file: every row, then any decoys. */
  residuals?: string | Residuals;
  /** Default: all. */
  layers?: readonly number[];
  /** Default: `last`. */
  positions?: readonly Position[];
  site?: Site | (string & {});
  center?: boolean;
  /** Default: `logistic`. */
  probe?: ProbeKind;
  /** Two one-token answers, such as Yes and No, to measure the model's behaviour with. */
  answers?: readonly string[];
  /** The wording put after each prompt. The default suits the model: see docs/method.md. */
  answerPrompt?: string;
}

export interface ReplicateOptions extends RunSettings {
  /** Default: gpt2, then pythia-160m. */
  models?: readonly (Model | string)[];
  layers?: readonly number[];
  /** The column of topic clusters. Default: the one whose name has "cluster" in it. */
  clusterColumn?: string;
}

export interface CheckOptions extends RunSettings {
  /** Only its tokenizer is used. Default: gpt2. */
  model?: Model | string;
}

export interface ScoreOptions extends Task {
  /** Default: the model that the probe records. Other weights are refused. */
  model?: Model | string;
  /** Text settings that differ from the probe's are refused. */
  modelOptions?: ModelOptions;
  /** Also score each token of each prompt's own text. */
  byToken?: boolean;
}

/** What a .safetensors file of residuals records beside the values. */
export interface ResidualOrigin {
  /** One for each prompt. */
  ids?: readonly string[];
  /** A short hash of each prompt's text, which shows when the data has changed since. */
  digests?: readonly string[];
  model?: ModelInfo;
}
