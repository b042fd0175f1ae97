// A study, and what follows from its probe, on a tiny model of each family.
import { join } from "node:path";
import { expect, test } from "vitest";
import { saveControlVector } from "../../src/analyses/steer/control-vector.js";
import { study } from "../../src/api/datasets.js";
import { score } from "../../src/api/probes.js";
import { openGguf } from "../../src/formats/gguf/open.js";
import { llamaCppName } from "../../src/model/identity.js";
import { loadTiny, scratchFolder, TINY_MODELS } from "../support/models.js";
import { cuedPairs } from "./trace/pairs.js";

test.each(TINY_MODELS)("%s: a study's probe scores its rows, and is exported", async (name) => {
  const [model, dataset] = [await loadTiny(name), cuedPairs()];
  const result = await study(dataset, { model, layers: [1] });
  const [[probe]] = result.probes;
  const { prompts } = await score(probe, dataset.rows, { model });
  expect(prompts.map(({ score }) => Number(score > 0))).toEqual(dataset.rows.map((r) => r.label));

  const path = join(scratchFolder(), "vector.gguf");
  await saveControlVector(path, probe, { model });
  const vector = await openGguf([path]);
  await vector.close();
  expect(vector.metadata["controlvector.model_hint"]).toBe(llamaCppName(model.info));
  expect(vector.tensors.get("direction.1").shape).toEqual([model.info.width]);
});
