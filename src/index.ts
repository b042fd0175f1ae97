export * from "./analyses/steer/steer.js";
export * from "./analyses.js";
export { clearResultCache, type ResultCacheUsage, resultCacheUsage } from "./cache/store.js";
export type {
  ColumnOptions,
  Dataset,
  DatasetOptions,
  Decoy,
  Prompts,
  RecordOptions,
  Row,
  SourceFile,
} from "./data/index.js";
export { readDataset, readPrompts, toDataset } from "./data/index.js";
export { EnvironmentError, InputError } from "./errors.js";
export {
  listModels,
  type ModelEntry,
  type ModelFiles,
  pullModel,
  removeModel,
} from "./hub/index.js";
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
