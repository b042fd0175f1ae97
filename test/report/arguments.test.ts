import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { InputError } from "../../src/errors.js";
import * as report from "../../src/report/index.js";
import { scratchFolder } from "../support/models.js";
import { madeUp } from "./results.js";

const { study, check, score } = madeUp({ rows: 10, layers: 2 });

test.each(Object.entries(report).filter(([name]) => name !== "checkFolder"))(
  "%s refuses a value that is not its result",
  async (name, call) => {
    const stubs = ["study", "replicate", "trace", "check", "score", "generate"].map((command) => ({
      command,
    }));
    const another = name === "formatCheck" ? score : check;
    for (const value of [
      undefined,
      null,
      "results.json",
      [],
      Promise.resolve(),
      another,
      ...stubs,
    ]) {
      await expect(async () => call(value)).rejects.toThrow(InputError);
    }
  },
);

test.each([
  [{ models: [] }, "models"],
  [{ models: [{ ...study.models[0], best: 2 }] }, "models.0.best"],
  [{ version: 3 }, "version"],
  [{ probes: [[{ weights: { 0: 1 } }]] }, "probes.0.0.weights"],
])("a damaged result is refused by the name of its part (%#)", (change, part) => {
  expect(() => report.formatStudy({ ...study, ...change })).toThrow(`its "${part}" is missing`);
});

test("wrong options are refused before anything is written", async () => {
  const out = scratchFolder();
  for (const call of [report.checkFolder, (options) => report.writeReport(study, options)]) {
    await expect(call({ out, overWrite: true })).rejects.toThrow('Did you mean "overwrite"?');
    for (const options of [out, null, { out: 1 }, { out, overwrite: "no" }, { out, command: 1 }]) {
      await expect(call(options)).rejects.toThrow(InputError);
    }
  }
  expect(readdirSync(out)).toEqual([]);
});
