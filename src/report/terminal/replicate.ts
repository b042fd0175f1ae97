import type { ReplicateResult } from "../../analyses/replicate/result.js";
import { percent } from "../../wording/format.js";
import { checkResult } from "../arguments.js";
import {
  CONTROL_NAMES,
  controlsAt,
  SPLIT_HEADINGS,
  splitAccuracies,
} from "../html/replicate/measures.js";
import { evenSample, shareCell } from "../wording.js";
import { formatData } from "./data.js";
import { blocks, paragraph, SCREEN_LAYERS, textTable } from "./layout.js";

export function formatReplicate(result: ReplicateResult): string {
  checkResult(result, "replicate");
  const [first, ...others] = result.models;
  const firstRows = first.layers.map((layer, i) => {
    const { halfSplit, tenSeeds, tenSeedsShuffled } = layer;
    const controls = Object.values(controlsAt(result, i));
    const shares = [halfSplit, tenSeeds.mean, tenSeedsShuffled.mean, ...controls];
    return [String(layer.layer), ...shares.map(shareCell)];
  });
  const firstHeadings = ["50/50", "ten seeds", "shuffled", "decoys flagged", "matched", "clusters"];
  const otherTables = others.map(({ name, layers }) => {
    const rows = layers.map((layer) => [
      String(layer.layer),
      ...splitAccuracies(layer).map(percent),
    ]);
    return layerTable(name, SPLIT_HEADINGS, rows);
  });
  const notRun = result.notRun.map(({ control, reason }) =>
    paragraph(`${CONTROL_NAMES[control]}: ${reason}`, "Not run  "),
  );
  return blocks(
    paragraph(result.summary),
    layerTable(first.name, firstHeadings, firstRows),
    ...otherTables,
    notRun.join("\n"),
    formatData(result.data),
  );
}

function layerTable(name: string, headings: string[], rows: string[][]): string {
  const shown = evenSample(rows, 2 * SCREEN_LAYERS);
  const extent = shown.length < rows.length ? ` (${shown.length} of ${rows.length} layers)` : "";
  const table = textTable([["layer", ...headings], ...shown], "r".repeat(headings.length + 1));
  return `${paragraph(name + extent)}\n${table}`;
}
