import { z } from "zod";
import { DATASET_OPTIONS, RECORDS } from "../../data/options.js";
import { SITE_OPTIONS } from "../../model/options.js";
import { COUNT, expecting, FLAG, PATH, TEXT } from "../../options.js";
import { LOADING_OPTIONS, STUDY_OPTIONS } from "../options.js";

export const DEFAULT_MODEL = "smollm2-1.7b-instruct";
/** About 75,000 tokens on the default model, which aims at ten minutes on two recent cores. */
export const DEFAULT_SAMPLE = 200;

export const SOURCE = expecting(
  "a path, or an array with at least one row",
  z.union([PATH, RECORDS]),
);

const SHARED = STUDY_OPTIONS.pick({ seed: true, onWarning: true, model: true, models: true });

export const SYCOPHANCY_OPTIONS = LOADING_OPTIONS.extend({
  ...SHARED.shape,
  ...DATASET_OPTIONS.pick({ sheet: true, encoding: true }).shape,
  /** The column of questions. */
  question: TEXT.optional(),
  /** The columns of the right and the wrong answer. */
  answerColumns: expecting(
    "two columns, such as correct_answer,incorrect_answer",
    z.array(TEXT).length(2).readonly(),
  ).optional(),
  /** Wordings to use in place of the bundled ones: a file, or its rows. */
  templates: SOURCE.optional(),
  /** Ask about this many questions, drawn by `seed`. Default: 200 bundled ones, or all of a file. */
  sample: COUNT.optional(),
  /** Ask every bundled question. */
  all: FLAG.optional(),
  /** Default: all, or evenly spaced ones if the residuals of all would not fit the result cache. */
  layers: SITE_OPTIONS.shape.layers,
});

export type SycophancyOptions = z.input<typeof SYCOPHANCY_OPTIONS>;
