import { z } from "zod";
import type { ImportedResiduals } from "../artifacts/residuals.js";
import {
  GENERATE_OPTIONS,
  LAYERS,
  MODEL_NAME,
  MODEL_OPTIONS,
  POSITION,
  SITE_OPTIONS,
  TOKEN_POSITION,
} from "../model/options.js";
import { LOADED_MODEL } from "../model/types.js";
import { COUNT, callback, expecting, FLAG, oneOf, oneOrMore, PATH, TEXT } from "../options.js";
import { PROBE_KINDS } from "../stats/index.js";

const MODEL = expecting(
  "a model's name, or what loadModel returns",
  z.union([MODEL_NAME, LOADED_MODEL]),
);

/** How a model that is given by name is loaded. */
export const LOADING_OPTIONS = MODEL_OPTIONS.extend({
  /** The same options as one object, which a model that is already loaded ignores. */
  modelOptions: MODEL_OPTIONS.optional(),
});

/** Options that every analysis of a dataset takes. */
const ANALYSIS_OPTIONS = LOADING_OPTIONS.extend({
  /** For folds, shuffles and samples. Default: 0. */
  seed: expecting("a whole number from 0 to 4294967295", z.uint32()).default(0),
  /** Called with each of the result's warnings as soon as it is known, the dataset's own first. */
  onWarning: callback<(warning: string) => void>().optional(),
});

const SEVERAL_MODELS = {
  /** One or several. A name's weights are loaded in its turn, and freed after. */
  model: oneOrMore(MODEL).optional(),
  /** Another name for `model`. */
  models: expecting("a list of names or loaded models", z.array(MODEL).readonly()).optional(),
};

const IGNORE = {
  /** One or several other columns, to leave out of the `columns` baseline and of transfer. */
  ignore: oneOrMore(TEXT).optional(),
};

const QUESTION = {
  /** Two answers, such as Yes and No, to measure the model's behaviour with. */
  answers: expecting(
    "two different words or phrases, such as Yes,No",
    z.array(TEXT).readonly(),
  ).optional(),
  /** The two columns that hold each row's own answers, such as the right one and a wrong one. */
  answerColumns: expecting("two columns' names", z.array(TEXT).readonly()).optional(),
  /** The wording put after each prompt. The default suits the model: see docs/method.md. */
  answerPrompt: TEXT.optional(),
};

/** Where residuals are read. With a saved probe, these may only repeat it or fill in a gap. */
const READING = { ...SITE_OPTIONS.shape, position: POSITION.optional() };

export const STUDY_OPTIONS = ANALYSIS_OPTIONS.extend({
  ...SEVERAL_MODELS,
  ...SITE_OPTIONS.shape,
  ...QUESTION,
  ...IGNORE,
  /** One or several. Default: `last`. */
  position: oneOrMore(POSITION).optional(),
  /** Another name for `position`. */
  positions: expecting("a list of positions", z.array(POSITION).min(1).readonly()).optional(),
  /** Made elsewhere, or the path of a .npy or .safetensors file: every row, then any decoys. */
  residuals: expecting(
    "a path, or residuals shaped [prompt, layer, width]",
    z.union([PATH, z.custom<ImportedResiduals>((value) => typeof value === "object" && value)]),
  ).optional(),
  /** Default: `logistic`. */
  probe: oneOf(PROBE_KINDS).default("logistic"),
});

export const REPLICATE_OPTIONS = ANALYSIS_OPTIONS.extend({
  ...SEVERAL_MODELS,
  ...READING,
  /** The column of topic clusters. Default: the one whose name has "cluster" in it. */
  clusterColumn: TEXT.optional(),
});

export const CHECK_OPTIONS = ANALYSIS_OPTIONS.extend({
  /** Only its tokenizer is used. Default: gpt2. */
  model: MODEL.default("gpt2"),
  ...IGNORE,
});

export const TRACE_OPTIONS = ANALYSIS_OPTIONS.extend({
  /** Default: gpt2. */
  model: MODEL.default("gpt2"),
  /** The layers whose probes are split into parts. Default: the most accurate one. */
  layers: LAYERS.optional(),
  /** The token that the probes read. Default: `last`. */
  position: TOKEN_POSITION.default("last"),
  /** How many top heads are followed and replaced. Default: 5. */
  heads: COUNT.default(5),
  ...QUESTION,
  ...IGNORE,
});

/** Options of every use of a saved probe. Text settings that differ from the probe's are refused. */
export const PROBE_OPTIONS = LOADING_OPTIONS.extend({
  /** Default: the model that the probe records. Other weights are refused. */
  model: MODEL.optional(),
  /** Go ahead on other weights of the same depth and width, such as another quantization. */
  otherWeights: FLAG.optional(),
  /** The probe's one layer, for a probe that does not record it. */
  layers: LAYERS.optional(),
});

export const SCORE_OPTIONS = PROBE_OPTIONS.extend({
  ...READING,
  /** Also score each token of each prompt's own text. */
  byToken: FLAG.optional(),
});

export const DEFAULT_STRENGTH = 0.25;

export const CONTROL_VECTOR_OPTIONS = PROBE_OPTIONS.extend({
  /**
   * The length of the added vector, as a share of a typical residual's length at that layer.
   * Above zero it points to the positive label. Default: 0.25.
   */
  strength: expecting("a number such as 2 or -0.5", z.number()).optional(),
});

export const STEER_OPTIONS = CONTROL_VECTOR_OPTIONS.extend({
  /** Move each token to where the probe scores zero, in place of adding a vector. */
  projectOut: FLAG.default(false),
  tokens: GENERATE_OPTIONS.shape.tokens,
});

export type LoadingOptions = z.input<typeof LOADING_OPTIONS>;
export type RunSettings = z.input<typeof ANALYSIS_OPTIONS>;
export type StudyOptions = z.input<typeof STUDY_OPTIONS>;
export type ReplicateOptions = z.input<typeof REPLICATE_OPTIONS>;
export type CheckOptions = z.input<typeof CHECK_OPTIONS>;
export type TraceOptions = z.input<typeof TRACE_OPTIONS>;
export type ProbeOptions = z.input<typeof PROBE_OPTIONS>;
export type ScoreOptions = z.input<typeof SCORE_OPTIONS>;
export type ControlVectorOptions = z.input<typeof CONTROL_VECTOR_OPTIONS>;
export type SteerOptions = z.input<typeof STEER_OPTIONS>;
