import type { TracedLayer, TraceResult } from "../../analyses/trace/result.js";
import { headName } from "../../analyses/trace/summary.js";
import { percent } from "../../wording/format.js";
import { type Definition, dataFacts, signed } from "../../wording/report/names.js";
import { studyVerdicts, TERMINAL } from "../../wording/report/trace.js";
import { assertResult } from "../arguments.js";
import { printable, shorten } from "../printable.js";
import { evenSample, mainTokens, shortLabels } from "../select.js";
import { blocks, definitions, paragraph, SCREEN_LAYERS, textTable } from "./layout.js";

export function formatTrace(result: TraceResult): string {
  assertResult(result, "trace");
  const { behaviour, patching } = result;
  const shown = evenSample(patching.layers, SCREEN_LAYERS - 1);
  const shares = [
    [TERMINAL.layer, ...shown.map(({ layer }) => String(layer))],
    [TERMINAL.share, ...shown.map(({ share }) => percent(share))],
  ];
  return blocks(
    ...studyVerdicts(result).map(({ heading, text }) => `${heading}\n${paragraph(text)}`),
    paragraph(TERMINAL.opening(result)),
    ...result.layers.map((traced) => formatLayer(result, traced)),
    paragraph(`${behaviour.sentence} ${patching.sentence}`),
    shown.length > 0 && textTable(shares, `l${"r".repeat(shown.length)}`),
    definitions(dataFacts(result.data)),
  );
}

function formatLayer({ data: { labels } }: TraceResult, traced: TracedLayer): string {
  const { sentence, attribution, topHeads, direction, meanDifference } = traced;
  const leanings = (["positive", "negative"] as const).map(
    (label): Definition => [
      TERMINAL.towards(shortLabels(labels)[label]),
      quotedTokens((meanDifference ?? direction)[label]),
    ],
  );
  const rows = topHeads.map((head) => [
    headName(head),
    signed(head.contribution),
    shorten(quotedTokens(mainTokens(head).texts), 38),
    signed(mainTokens(head).part),
  ]);
  return blocks(
    paragraph(sentence),
    textTable([TERMINAL.headColumns(attribution.gap), ...rows], "rrlr"),
    `${TERMINAL.lens(meanDifference !== undefined)}\n${definitions(leanings)}`,
  );
}

/** In quotes, since a token's leading space matters. */
function quotedTokens(tokens: readonly string[]): string {
  return tokens.map((token) => `"${printable(token)}"`).join(" ");
}
