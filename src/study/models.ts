import { invalid } from "../errors.js";
import type { Model, ModelInfo, ModelOptions, Tokenizer } from "../model/types.js";
import type { Task } from "../task.js";
import type { Warnings } from "./warnings.js";

/** A model given by name is loaded for `work` and freed after. A caller's own model is left open. */
export async function withModel<Result>(
  given: Model | string,
  options: ModelOptions | undefined,
  task: Task,
  work: (model: Model) => Promise<Result>,
): Promise<Result> {
  if (typeof given !== "string") return work(given);
  const { loadModel } = await import("../model/load.js");
  const model = await loadModel(given, withTask(options, task));
  try {
    return await work(model);
  } finally {
    model.dispose();
  }
}

/** A model's tokenizer, which needs none of its weights. */
export async function tokenizerOf(
  given: Model | string,
  options: ModelOptions | undefined,
  task: Task,
): Promise<Tokenizer> {
  if (typeof given !== "string") return given.tokenizer;
  const { loadTokenizer } = await import("../model/load-tokenizer.js");
  return loadTokenizer(given, withTask(options, task));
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
