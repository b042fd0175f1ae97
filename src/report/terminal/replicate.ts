import type { ReplicateResult } from "../../analyses/replicate/result.js";
import { percent } from "../../wording/format.js";
import { dataFacts, shareCell } from "../../wording/report/names.js";
import { ACCURACY, TERMINAL } from "../../wording/report/replicate.js";
import { assertResult } from "../arguments.js";
import { controlsAt, evenSample, splitAccuracies } from "../select.js";
import { blocks, definitions, paragraph, SCREEN_LAYERS, textTable } from "./layout.js";

export function formatReplicate(result: ReplicateResult): string {
  assertResult(result, "replicate");
  const [first, ...others] = result.models;
  const firstRows = first.layers.map(({ layer, halfSplit, tenSeeds, tenSeedsShuffled }, i) => {
    const controls = Object.values(controlsAt(result, i));
    const shares = [halfSplit, tenSeeds.mean, tenSeedsShuffled.mean, ...controls];
    return [String(layer), ...shares.map(shareCell)];
  });
  const otherTables = others.map(({ name, layers }) => {
    const rows = layers.map((row) => [String(row.layer), ...splitAccuracies(row).map(percent)]);
    return layerTable(name, ACCURACY.splits, rows);
  });
  return blocks(
    paragraph(result.summary),
    layerTable(first.name, TERMINAL.firstModelColumns, firstRows),
    ...otherTables,
    definitions(result.notRun.map(TERMINAL.notRun)),
    definitions(dataFacts(result.data)),
  );
}

function layerTable(model: string, headings: string[], rows: string[][]): string {
  const shown = evenSample(rows, 2 * SCREEN_LAYERS);
  const header = [ACCURACY.layer, ...headings];
  const table = textTable([header, ...shown], "r".repeat(header.length));
  return `${paragraph(TERMINAL.tableTitle(model, shown.length, rows.length))}\n${table}`;
}
