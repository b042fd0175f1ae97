export { check } from "./check.js";
export { BASELINE_MEANINGS, CHECK_MEANINGS, VERDICT_MEANINGS } from "./glossary.js";
export type * from "./options.js";
export { loadProbe, saveProbe } from "./probe-file.js";
export { replicate } from "./replicate.js";
export {
  type ImportedResiduals,
  type LoadedResiduals,
  loadResiduals,
  type ResidualOrigin,
  saveResiduals,
} from "./residual-file.js";
export type * from "./result.js";
export { score } from "./score.js";
export * from "./steering.js";
export { study } from "./study.js";
export type * from "./trace/result.js";
export { trace } from "./trace/trace.js";
