import { invalid } from "../errors.js";
import { resolveSite } from "../model/sites.js";
import type { Model, ModelInfo, ModelOptions, ReadOptions, Tokenizer } from "../model/types.js";
import type { Task } from "../task.js";
import type { Warnings } from "./warnings.js";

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
  const loading = withTask(options, task);
  const { describeModel } = await import("../model/load-tokenizer.js");
  const description = await describeModel(given, loading);
  return {
    name: given,
    tokenizer: description.tokenizer,
    checkReading: async (read) => resolveSite(read, description.architecture),
    async use(work) {
      const { openModel } = await import("../model/load.js");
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

function withTask(options: ModelOptions | undefined, task: Task): ModelOptions {
  const { signal = options?.signal, onProgress = options?.onProgress } = task;
  return { ...options, signal, onProgress };
}

export function checkModels(models: readonly (Model | string)[], fewest: number): void {
  const isModel = (model: Model | string) => typeof model === "string" || Boolean(model?.info);
  if (!Array.isArray(models) || models.length < fewest || !models.every(isModel)) {
    throw invalid("models", "a list of one or more names or loaded models", models);
  }
}

/** The name of an earlier model with the same weights, which is also a warning. */
export function findRepeat(
  model: { name: string; info: ModelInfo | null },
  earlier: readonly { name: string; info: ModelInfo | null }[],
  warnings: Warnings,
): string | null {
  const same = model.info && earlier.find(({ info }) => info?.identity === model.info?.identity);
  if (!same) return null;
  warnings.add(
    `${model.name} has the same weights as ${same.name}, so it does not count as a second model.`,
  );
  return same.name;
}
