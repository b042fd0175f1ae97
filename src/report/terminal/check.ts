import type { CheckResult } from "../../analyses/check/result.js";
import { CROSS_COMMAND } from "../../wording/data.js";
import { percent } from "../../wording/format.js";
import { CHECK } from "../../wording/report/commands.js";
import { aurocCell, baselineName, dataFacts, percentRange } from "../../wording/report/names.js";
import { assertResult } from "../arguments.js";
import { printable, shorten } from "../printable.js";
import { baselinesOf } from "../select.js";
import { blocks, definitions, paragraph, textTable } from "./layout.js";

const GIVEAWAYS_SHOWN = 6;

export function formatCheck(result: CheckResult): string {
  assertResult(result, "check");
  const baselines = baselinesOf(result).map((baseline) => [
    shorten(printable(baselineName(baseline)), 24),
    percent(baseline.accuracy),
    percentRange(baseline.interval),
    aurocCell(baseline.auroc),
    result.leaks?.some((leak) => leak === baseline.key) ? CHECK.leak : "",
  ]);
  const giveaways = result.giveaways
    .slice(0, GIVEAWAYS_SHOWN)
    .map(({ token, positive, negative }) => [
      percent(positive),
      percent(negative),
      `"${shorten(printable(token), 30)}"`,
    ]);
  const advice = result.advice.map((text, i) => {
    // A command gets a line of its own, so that it can be pasted.
    const [words, rest] = text.split(` ${CROSS_COMMAND}`);
    return paragraph(words, `  ${i + 1}. `) + (rest === undefined ? "" : `\n     ${CROSS_COMMAND}`);
  });
  return blocks(
    paragraph(result.summary),
    `${definitions(dataFacts(result.data))}\n${definitions(CHECK.facts(result))}`,
    `${textTable([CHECK.baselineColumns, ...baselines], "lrrrl")}\n${paragraph(CHECK.note, "  ")}`,
    giveaways.length > 0 && textTable([CHECK.giveawayColumns, ...giveaways], "rrl"),
    advice.length > 0 && [CHECK.advice, ...advice].join("\n"),
  );
}
