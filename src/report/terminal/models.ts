// Which models there are, and how fast one runs.
import type { ModelEntry } from "../../hub/inventory.js";
import type { BenchmarkResult } from "../../model/benchmark.js";
import { BENCHMARK, MODELS, wholeNumber } from "../../wording/report/commands.js";
import { formatBytes } from "../../wording/units.js";
import { printable } from "../printable.js";
import { blocks, definitions, paragraph, textTable } from "./layout.js";

export function formatModels({ folder, models }: { folder: string; models: ModelEntry[] }): string {
  const rows = models.map(({ name, bytes, status }) => [
    name,
    formatBytes(bytes),
    MODELS.statuses[status],
  ]);
  return blocks(textTable([MODELS.columns, ...rows], "lrl"), MODELS.folder(printable(folder)));
}

export function formatBenchmark(result: BenchmarkResult): string {
  const rows = result.layers.map(({ layer, milliseconds, tokensPerSecond, gops }) => [
    String(layer),
    milliseconds.toFixed(1),
    wholeNumber(tokensPerSecond),
    wholeNumber(gops),
  ]);
  return blocks(
    paragraph(BENCHMARK.summary(result)),
    textTable([BENCHMARK.columns, ...rows], "rrrr"),
    definitions(BENCHMARK.facts(result)),
  );
}
