import type { TracedLayer, TraceResult } from "../../analyses/trace/result.js";
import { headName } from "../../analyses/trace/summary.js";
import { percent } from "../../wording/format.js";
import { checkResult } from "../arguments.js";
import { mainTokens } from "../html/trace/wording.js";
import { printable, shorten } from "../printable.js";
import { evenSample, positionName, signed } from "../wording.js";
import { formatData } from "./data.js";
import { blocks, definitions, paragraph, SCREEN_LAYERS, textTable } from "./layout.js";

export function formatTrace(result: TraceResult): string {
  checkResult(result, "trace");
  const { model, settings, behaviour, patching, probes } = result;
  const picked = settings.isBestLayer ? `, at the most accurate of ${probes.length} layers` : "";
  const shown = evenSample(patching.layers, SCREEN_LAYERS - 1);
  const shares = [
    ["layer", ...shown.map(({ layer }) => String(layer))],
    ["share", ...shown.map(({ share }) => percent(share))],
  ];
  return blocks(
    paragraph(`${model.name}, ${positionName(settings.position)}${picked}.`),
    ...result.layers.map((traced) => formatLayer(result, traced)),
    paragraph(`${behaviour.sentence} ${patching.sentence}`),
    shown.length > 0 && textTable(shares, `l${"r".repeat(shown.length)}`),
    formatData(result.data),
  );
}

function formatLayer({ data: { labels } }: TraceResult, traced: TracedLayer): string {
  const { sentence, attribution, topHeads, direction } = traced;
  const rows = topHeads.map((head) => [
    headName(head),
    signed(head.contribution),
    shorten(quotedTokens(mainTokens(head).texts), 38),
    signed(mainTokens(head).part),
  ]);
  const headings = [
    "block.head",
    `part of ${attribution.gap.toFixed(2)}`,
    "main tokens",
    "their part",
  ];
  const lens = `${quotedTokens(direction.positive)} for "${labels.positive}"`;
  return blocks(
    paragraph(sentence),
    textTable([headings, ...rows], "rrlr"),
    definitions([["Logit lens", lens]]),
  );
}

/** In quotes, since a token's leading space matters. */
function quotedTokens(tokens: readonly string[]): string {
  return tokens.map((token) => `"${printable(token)}"`).join(" ");
}
