// Numbers only: no model, no files and no sentences. Labels, groups, folds and scores hold one number
// for each row.
export type { Features, LinearFit } from "./features/design.js";
export { type DenseRows, prepareFeatures, scoreRows } from "./features/standardize.js";
export { bagFeatures, hatFeatures } from "./features/text.js";
export * from "./folds.js";
export * from "./groups.js";
export * from "./inference.js";
export * from "./likeness.js";
export * from "./metrics.js";
export * from "./numbers.js";
export * from "./principal-components.js";
export * from "./probes/probe.js";
export { fitPlainLogistic } from "./probes/regression.js";
export * from "./random.js";
export { drawShuffles } from "./shuffle/draw.js";
export * from "./shuffle/shuffle-test.js";
export * from "./split.js";
export * from "./target.js";
export * from "./tfidf.js";
