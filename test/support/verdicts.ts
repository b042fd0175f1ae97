import { fileURLToPath } from "node:url";
import { readDataset, study } from "../../src/index.js";

export const read = (name, options = {}) =>
  readDataset(fileURLToPath(new URL(`../fixtures/verdict/${name}`, import.meta.url)), options);

export async function judge(dataset, options) {
  const result = await study(await dataset, options);
  const [model] = result.models;
  return { ...model, result, top: model.layers[model.best] };
}
