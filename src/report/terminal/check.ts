import type { CheckResult } from "../../analyses/check/result.js";
import { percent } from "../../wording/format.js";
import { CHECK } from "../../wording/report/commands.js";
import { baselineName, dataFacts, percentRange } from "../../wording/report/names.js";
import { assertResult } from "../arguments.js";
import { printable, shorten } from "../printable.js";
import { baselinesOf } from "../select.js";
import { blocks, definitions, paragraph, textTable } from "./layout.js";

const GIVEAWAYS_SHOWN = 6;

export function formatCheck(result: CheckResult): string {
  assertResult(result, "check");
  const baselines = baselinesOf(result).map(({ key, accuracy, interval }) => [
    baselineName(key),
    percent(accuracy),
    percentRange(interval),
  ]);
  const giveaways = result.giveaways
    .slice(0, GIVEAWAYS_SHOWN)
    .map(({ token, positive, negative }) => [
      percent(positive),
      percent(negative),
      `"${shorten(printable(token), 30)}"`,
    ]);
  const advice = result.advice.map((text, i) => paragraph(text, `  ${i + 1}. `));
  return blocks(
    paragraph(result.summary),
    `${definitions(dataFacts(result.data))}\n${definitions(CHECK.facts(result))}`,
    textTable([CHECK.baselineColumns, ...baselines], "lrr"),
    giveaways.length > 0 && textTable([CHECK.giveawayColumns, ...giveaways], "rrl"),
    advice.length > 0 && [CHECK.advice, ...advice].join("\n"),
  );
}
