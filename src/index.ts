export type { Behaviour, GivenAnswer } from "./analyses/behaviour.js";
export type * from "./analyses/check/result.js";
export type { TransferColumn } from "./analyses/columns.js";
export type { MatchedOutputs, MatchedPair } from "./analyses/matched-pairs.js";
export type * from "./analyses/options.js";
export type * from "./analyses/replicate/result.js";
export type { DataSummary, TokenScore } from "./analyses/result.js";
export type { ScoredPrompt, ScoreResult } from "./analyses/score/score.js";
export { saveControlVector } from "./analyses/steer/control-vector.js";
export type { Steered, SteerResult } from "./analyses/steer/steer.js";
export type { TextBaselineName } from "./analyses/study/baselines/index.js";
export type {
  CheckStatus,
  Metrics,
  TransferEstimate,
  Verdict,
} from "./analyses/study/controls/control.js";
export type { CheckKind } from "./analyses/study/controls/index.js";
export type * from "./analyses/study/result.js";
export type { SycophancyOptions } from "./analyses/sycophancy/options.js";
export type * from "./analyses/sycophancy/result.js";
export type * from "./analyses/trace/result.js";
export { type CrossedPair, type CrossOptions, type CrossResult, cross } from "./api/cross.js";
export { check, replicate, study, trace } from "./api/datasets.js";
export { score, steer } from "./api/probes.js";
export { sycophancy } from "./api/sycophancy.js";
export { loadProbe, type SavedProbe, saveProbe } from "./artifacts/probe.js";
export {
  type ImportedResiduals,
  type LoadedResiduals,
  loadResiduals,
  type ResidualOrigin,
  saveResiduals,
} from "./artifacts/residuals.js";
export { clearResultCache, type ResultCacheUsage, resultCacheUsage } from "./cache/store.js";
export type { Message } from "./conversation.js";
export type {
  Dataset,
  Decoy,
  Prompts,
  Row,
  SourceFile,
} from "./data/dataset.js";
export { readDataset, readPrompts, toDataset } from "./data/index.js";
export type { ColumnOptions, DatasetOptions, RecordOptions } from "./data/options.js";
export { EnvironmentError, InputError } from "./errors.js";
export { pullModel } from "./hub/index.js";
export { listModels, type ModelEntry, removeModel } from "./hub/inventory.js";
export type { GgufFiles, ModelFiles } from "./hub/model-files.js";
export type * from "./model/benchmark.js";
export { benchmark } from "./model/benchmark.js";
export { loadTokenizer } from "./model/describe.js";
export { loadModel } from "./model/load.js";
export type * from "./model/options.js";
export type { Site } from "./model/readout.js";
export type { EncodedPrompt, Position, TokenView } from "./model/text/positions.js";
export type * from "./model/types.js";
export type { Precision } from "./native/addon.js";
export {
  checkFolder,
  type FolderOptions,
  formatCheck,
  formatReplicate,
  formatScore,
  formatSteering,
  formatStudy,
  formatSycophancy,
  formatTrace,
  type ReportOptions,
  type WrittenReport,
  writeReport,
} from "./report/index.js";
export type { Estimate, Interval, ProbeKind } from "./stats/index.js";
export type { Progress, Task } from "./task.js";
export { BASELINE_MEANINGS } from "./wording/baselines.js";
export { CHECK_MEANINGS } from "./wording/controls.js";
export { VERDICT_MEANINGS } from "./wording/verdicts.js";
