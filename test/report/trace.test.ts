import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { trace } from "../../src/api/datasets.js";
import { formatTrace, writeReport } from "../../src/report/index.js";
import { printable } from "../../src/report/printable.js";
import { answering, cuedPairs, QUESTION } from "../analyses/trace/pairs.js";
import { loadTiny, scratchFolder } from "../support/models.js";

test("a trace's folder has its page, tables and figures, and users' text stays text", async () => {
  const dataset = cuedPairs();
  dataset.labels = { negative: "<img src=x>", positive: "\u001b[2J" };
  const model = answering(await loadTiny("llama"));
  const result = await trace(dataset, { model, layers: [0, 2], ...QUESTION });
  const { folder, page } = await writeReport(result, { out: join(scratchFolder(), "out") });

  const listed = (name) => readdirSync(join(folder, name)).sort();
  expect(listed("figures")).toEqual(["heads-layer-0.svg", "heads-layer-2.svg", "patching.svg"]);
  const tables = ["ablation", "attribution", "lens", "patching", "probes", "tokens"];
  expect(listed("tables")).toEqual(tables.map((name) => `${name}.csv`));
  expect(JSON.parse(readFileSync(join(folder, "results.json"), "utf8")).layers).toEqual(
    result.layers,
  );
  expect(readFileSync(page, "utf8")).not.toMatch(/<img|NaN|undefined/);

  const text = formatTrace(result);
  expect(text).toMatch(/^Study of layer 0: not above baselines\n/);
  expect(readFileSync(page, "utf8")).toMatch(/<h1>At layer \d, .* than a baseline does/);
  expect(text.split("difference of means:\n")[1]).toContain(
    printable(result.layers[0].meanDifference.negative[0]),
  );
  const first = { ...result, version: 1 };
  first.layers = result.layers.map(({ study, meanDifference, ...kept }) => kept);
  expect(formatTrace(first)).toContain("Logit lens of the probe's direction");
  await writeReport(first, { out: scratchFolder() });
  expect(text).toContain("Layer 2's probe scores");
  expect(text).not.toContain("\u001b");
});
