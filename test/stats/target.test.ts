import { expect, test } from "vitest";
import { createProbe, createRandom, prepareFeatures } from "../../src/stats/index.js";
import { squaredLoss } from "../../src/stats/probes/descent.js";
import { cosine, dense, times } from "./synthetic.js";

test("a probe fits another target than two labels, given only its object", async () => {
  const { normal } = createRandom(1);
  const rows = times(400, () => times(3, normal));
  const values = Float64Array.from(rows, ([a, b]) => 10 + 3 * a - b);
  const rowWeights = (isTrainedOn) => values.map((_, row) => Number(isTrainedOn(row)));
  const target = { values, loss: squaredLoss, rowWeights };
  const { weights, bias } = await createProbe(
    "logistic",
    prepareFeatures(dense(rows)),
    target,
  ).fit();
  expect(cosine([...weights], [3, -1, 0])).toBeGreaterThan(0.999);
  expect(bias).toBeCloseTo(10, 2);
});
