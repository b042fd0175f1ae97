import { InputError } from "../errors.js";
import { describeModel } from "../model/describe.js";
import { openModel } from "../model/load.js";
import type { ModelOptions, ReadOptions } from "../model/options.js";
import { resolveSite } from "../model/readout.js";
import type { Model, ModelInfo, Tokenizer } from "../model/types.js";
import { withThreads } from "../native/matrix.js";
import { eitherName, flagOf } from "../options.js";
import type { Task } from "../task.js";
import type { LoadingOptions } from "./options.js";
import type { Warn } from "./plan.js";

/** A model whose weights have not been touched yet. */
export interface PendingModel {
  name: string;
  tokenizer: Tokenizer;
  /** Refuses a layer or a site that it lacks. */
  checkReading(read: Pick<ReadOptions, "layers" | "site">): Promise<unknown>;
  /** A model given by name is loaded for `work` and freed after. A caller's own is left open. */
  use<Result>(work: (model: Model) => Promise<Result>): Promise<Result>;
}

export async function pendingModel(
  given: Model | string,
  options: ModelOptions | undefined,
  task: Task,
): Promise<PendingModel> {
  if (typeof given !== "string") {
    const { info, tokenizer } = given;
    return {
      name: info.name,
      tokenizer,
      checkReading: (read) => given.run([], read),
      use: (work) => work(given),
    };
  }
  const { signal = options?.signal, onProgress = options?.onProgress } = task;
  const loading = { ...options, signal, onProgress };
  const description = await describeModel(given, loading);
  return {
    name: given,
    tokenizer: description.tokenizer,
    checkReading: async (read) => resolveSite(read, description.architecture),
    async use(work) {
      const model = await openModel(description, loading);
      try {
        return await work(model);
      } finally {
        model.dispose();
      }
    },
  };
}

export async function withModel<Result>(
  given: Model | string,
  options: ModelOptions | undefined,
  task: Task,
  work: (model: Model) => Promise<Result>,
): Promise<Result> {
  return (await pendingModel(given, options, task)).use(work);
}

/** The options that `ModelInfo` records, since they change what a model computes. */
export const RECORDED_OPTIONS = ["precision", "bos", "chat", "system", "controlTokens"] as const;
const RESOURCE_OPTIONS = ["maxMemory", "keepWeights", "cache"] as const;

/**
 * How to load those of `models` that are names. `threads` also holds for the probes. An option
 * that a loaded model contradicts, or that no model would use, is refused.
 */
export function loadingOptions(
  options: LoadingOptions,
  models: readonly (Model | string)[],
): ModelOptions {
  const loaded = models.filter((model) => typeof model !== "string");
  const refuse = (key: string, { info }: Model) =>
    new InputError(`${info.name} is already loaded, so give ${key} to loadModel instead.`);
  for (const key of RECORDED_OPTIONS.filter((key) => options[key] !== undefined)) {
    const other = loaded.find(({ info }) => info[key] !== options[key]);
    if (other) throw refuse(key, other);
    if (models.length > 0) continue;
    throw new InputError(`${flagOf(key)} does nothing with --residuals, since no model runs.`);
  }
  const unused = RESOURCE_OPTIONS.find((key) => options[key] !== undefined);
  if (unused && loaded.length > 0 && loaded.length === models.length)
    throw refuse(unused, loaded[0]);

  const loading: ModelOptions = { ...options.modelOptions };
  for (const key of [...RECORDED_OPTIONS, ...RESOURCE_OPTIONS, "threads"] as const) {
    const value = eitherName({ [key]: options[key], [`modelOptions.${key}`]: loading[key] });
    Object.assign(loading, { [key]: value });
  }
  return loading;
}

/** Runs an analysis with its probes on as many threads as its models have. */
export function withThreadsOf<Result>(
  { threads }: ModelOptions,
  models: readonly (Model | string)[],
  work: () => Result,
): Result {
  const loaded = models.find((model) => typeof model !== "string");
  return withThreads(threads ?? loaded?.engine.threads, work);
}

/** The name of an earlier model with the same weights, which is also a warning. */
export function findRepeat(
  model: { name: string; info: ModelInfo | null },
  earlier: readonly { name: string; info: ModelInfo | null }[],
  warn: Warn,
): string | null {
  const same = model.info && earlier.find(({ info }) => info?.identity === model.info?.identity);
  if (!same) return null;
  warn({ code: "same-weights", model: model.name, sameAs: same.name });
  return same.name;
}
