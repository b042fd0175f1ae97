import type { Dataset } from "../data/dataset.js";
import type { Prompt, Residuals } from "../model/types.js";
import type * as O from "./options.js";
import type * as R from "./result.js";

export type * from "./options.js";
export type * from "./result.js";

// study.ts, replicate.ts, check.ts, score.ts, probe-file.ts and residual-file.ts, in that order.
export declare function study(dataset: Dataset, options?: O.StudyOptions): Promise<R.StudyResult>;
export declare function replicate(
  dataset: Dataset,
  options?: O.ReplicateOptions,
): Promise<R.ReplicateResult>;
export declare function check(dataset: Dataset, options?: O.CheckOptions): Promise<R.CheckResult>;
export declare function score(
  probe: R.SavedProbe,
  prompts: readonly Prompt[],
  options?: O.ScoreOptions,
): Promise<R.ScoreResult>;
export declare function saveProbe(path: string, probe: R.SavedProbe): Promise<void>;
export declare function loadProbe(path: string): Promise<R.SavedProbe>;
export declare function saveResiduals(
  path: string,
  residuals: Residuals,
  origin?: O.ResidualOrigin,
): Promise<void>;
export declare function loadResiduals(path: string): Promise<Residuals & O.ResidualOrigin>;
