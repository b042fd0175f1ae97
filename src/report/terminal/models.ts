// Which models there are, and how fast one runs.

import type { ModelEntry } from "../../hub/inventory.js";
import type { BenchmarkResult } from "../../model/benchmark.js";
import { runsGguf } from "../../model/identity.js";
import { shellWord } from "../../wording/format.js";
import { BENCHMARK, MODELS, wholeNumber } from "../../wording/report/commands.js";
import { formatBytes } from "../../wording/units.js";
import { printable } from "../printable.js";
import { blocks, definitions, paragraph, textTable } from "./layout.js";

export function formatModels({ folder, models }: { folder: string; models: ModelEntry[] }): string {
  const { ours = [], others = [] } = Object.groupBy(models, ({ repository }) =>
    repository ? "ours" : "others",
  );
  const facts = ({ bytes, status }: ModelEntry) => [formatBytes(bytes), MODELS.statuses[status]];
  const rows = ours.map((model) => [model.name, ...facts(model)]);
  // A path can be of any length, so it goes last.
  const found = others.map((model) => {
    const { name, architecture } = model;
    const runs = architecture === undefined || runsGguf(architecture);
    return [...facts(model), shellWord(name) + (runs ? "" : MODELS.unsupported(architecture))];
  });
  return blocks(
    textTable([MODELS.columns, ...rows], "lrl"),
    MODELS.folder(printable(folder)),
    found.length > 0 && `${MODELS.others}\n${textTable(found, "rll")}`,
  );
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
