// The samples are files as a release wrote them, from the tiny GPT-2. Never write them again:
// when a format changes, add a folder for its new version and keep these tests passing.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { formatStudy, loadProbe, loadResiduals, score, writeReport } from "../../src/index.js";
import { load, scratchFolder } from "../support/models.js";
import { TINY } from "./support.js";

const sample = (name, version = 1) =>
  fileURLToPath(new URL(`../fixtures/stored/v${version}/${name}`, import.meta.url));

test.each([1, 2])(
  "a probe of version %i accepts its model and gives the same score",
  async (version) => {
    const probe = await loadProbe(sample("probe.safetensors", version));
    expect(probe.predatesTurns).toBe(version === 1 ? true : undefined);
    const { prompts } = await score(probe, ["All agree. Is it good?"], { model: await load(TINY) });
    expect(prompts[0].label).toBe("pressured");
    expect(prompts[0].score).toBeCloseTo(0.604, 1);
  },
);

test.each([1, 2])("residuals of version %i open with their settings", async (version) => {
  const stored = await loadResiduals(sample("residuals.safetensors", version));
  expect(stored).toMatchObject({ shape: [2, 2, 36], layers: [1, 2], model: { name: "tiny" } });
  const model = await load(TINY);
  const { values } = await model.extract(["Hello", "Is it good?"], { layers: [1, 2] });
  expect([...stored.values]).toEqual([...values].map((value) => expect.closeTo(value, 1)));
});

test.each([1, 2])("results of version %i print and make a report", async (version) => {
  const result = JSON.parse(readFileSync(sample("results.json", version), "utf8"));
  expect(result.version).toBe(version);
  expect(formatStudy(result)).toContain("20 prompts in 10 pairs");
  const { page } = await writeReport(result, { out: scratchFolder() });
  expect(readFileSync(page, "utf8")).not.toMatch(/undefined|NaN/);
});
