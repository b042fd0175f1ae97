import { it } from "vitest";
import { prepareFeatures, principalComponents } from "../../src/stats/index.js";
import { dense, expectClose, expected } from "./synthetic.js";

it.each(Object.entries(expected.studies))("matches NumPy up to sign: %s", async (_, study) => {
  const features = prepareFeatures(dense(study.rows), { decoys: dense([study.rows[3]]) });
  const { points, decoyPoints, explained } = await principalComponents(features);
  const signs = points[0].map((value, axis) => Math.sign(value * study.components[0][axis]));
  expectClose(
    points.flatMap(([x, y]) => [x * signs[0], y * signs[1]]),
    study.components.flat(),
    1e-3,
  );
  expectClose(explained, study.explained, 1e-6);
  expectClose(decoyPoints[0], points[3], 1e-9);
});

it("puts identical rows at the origin", async () => {
  const { points, explained } = await principalComponents(
    prepareFeatures(
      dense([
        [1, 2],
        [1, 2],
      ]),
    ),
  );
  expectClose([...points.flat(), ...explained], [0, 0, 0, 0, 0, 0], 1e-12);
});
