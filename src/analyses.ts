export type { Behaviour } from "./analyses/behaviour.js";
export { check } from "./analyses/check/check.js";
export type * from "./analyses/check/result.js";
export type * from "./analyses/options.js";
export { replicate } from "./analyses/replicate/replicate.js";
export type * from "./analyses/replicate/result.js";
export type * from "./analyses/result.js";
export type { ScoredPrompt, ScoreResult } from "./analyses/score/score.js";
export { score } from "./analyses/score/score.js";
export * from "./analyses/steer/steer.js";
export type * from "./analyses/study/result.js";
export { study } from "./analyses/study/study.js";
export type * from "./analyses/trace/result.js";
export { trace } from "./analyses/trace/trace.js";
export type { SavedProbe } from "./artifacts/probe.js";
export { loadProbe, saveProbe } from "./artifacts/probe.js";
export {
  type ImportedResiduals,
  type LoadedResiduals,
  loadResiduals,
  type ResidualOrigin,
  saveResiduals,
} from "./artifacts/residuals.js";
export type { Interval } from "./stats/numbers.js";
export type { ProbeKind } from "./stats/probes/names.js";
export { BASELINE_MEANINGS } from "./wording/baselines.js";
export { CHECK_MEANINGS } from "./wording/controls.js";
export { VERDICT_MEANINGS } from "./wording/verdicts.js";
