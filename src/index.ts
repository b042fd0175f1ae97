export * from "./analyses/steer/steer.js";
export * from "./analyses.js";
export { clearResultCache, type ResultCacheUsage, resultCacheUsage } from "./cache/store.js";
export { type CrossedPair, type CrossOptions, type CrossResult, cross } from "./cross.js";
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
export type { ModelFiles } from "./hub/model-files.js";
export type * from "./model/benchmark.js";
export { benchmark } from "./model/benchmark.js";
export { loadTokenizer } from "./model/describe.js";
export { loadModel } from "./model/load.js";
export type * from "./model/types.js";
export {
  checkFolder,
  type FolderOptions,
  formatCheck,
  formatReplicate,
  formatScore,
  formatSteering,
  formatStudy,
  formatTrace,
  type ReportOptions,
  type WrittenReport,
  writeReport,
} from "./report/index.js";
export type { Progress, Task } from "./task.js";
