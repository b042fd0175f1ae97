export { check } from "./check.js";
export { BASELINE_MEANINGS, CHECK_MEANINGS, VERDICT_MEANINGS } from "./glossary.js";
export type * from "./options.js";
export { loadProbe, saveProbe } from "./probe-file.js";
export { replicate } from "./replicate.js";
export { loadResiduals, saveResiduals } from "./residual-file.js";
export type * from "./result.js";
export { score } from "./score.js";
export { study } from "./study.js";
