import type { CheckResult, Lengths } from "../../analyses/check/result.js";
import { BASELINE_NAMES } from "../../wording/baselines.js";
import { counted, percent } from "../../wording/format.js";
import { checkResult } from "../arguments.js";
import { printable, shorten } from "../printable.js";
import { percentRange, TEXT_BASELINES } from "../wording.js";
import { formatData } from "./data.js";
import { blocks, definitions, paragraph, textTable } from "./layout.js";

const GIVEAWAYS_SHOWN = 6;

export function formatCheck(result: CheckResult): string {
  checkResult(result, "check");
  const advice = result.advice.map((text, i) => paragraph(text, `  ${i + 1}. `));
  return blocks(
    paragraph(result.summary),
    `${formatData(result.data)}\n${definitions(factLines(result))}`,
    baselineTable(result),
    result.giveaways.length > 0 && giveawayTable(result),
    advice.length > 0 && ["What to change", ...advice].join("\n"),
  );
}

function factLines({ lengths, tokenizer, duplicates, transfer }: CheckResult): [string, string][] {
  const span = ({ median, min, max }: Lengths) => `${median} (${min}-${max})`;
  const medians = `positive ${span(lengths.positive)}, negative ${span(lengths.negative)}`;
  const columns = transfer.map(({ column, values }) => `"${column}" (${values.length} values)`);
  const lines: [string, string][] = [
    ["Lengths", `median ${tokenizer} tokens: ${medians}`],
    ["Repeats", describeDuplicates(duplicates)],
  ];
  if (columns.length > 0) lines.push(["Holdout", columns.join(", ")]);
  return lines;
}

function describeDuplicates(duplicates: CheckResult["duplicates"]): string {
  if (duplicates.length === 0) return "none";
  const conflicting = duplicates.filter((duplicate) => duplicate.conflicting);
  const example = (conflicting[0] ?? duplicates[0]).ids.slice(0, 2).join(" and ");
  const amount = `${counted(duplicates.length, "text")}, ${conflicting.length} under both labels`;
  return `${amount}; for example ${example}`;
}

function baselineTable({ baselines }: CheckResult): string {
  const rows = TEXT_BASELINES.map((name) => {
    const { accuracy, interval } = baselines[name];
    return [BASELINE_NAMES[name], percent(accuracy), percentRange(interval)];
  });
  return textTable([["with no model", "accuracy", "interval"], ...rows], "lrr");
}

function giveawayTable({ giveaways }: CheckResult): string {
  const rows = giveaways
    .slice(0, GIVEAWAYS_SHOWN)
    .map(({ token, positive, negative }) => [
      percent(positive),
      percent(negative),
      `"${shorten(printable(token), 30)}"`,
    ]);
  return textTable([["in positives", "in negatives", "giveaway token"], ...rows], "rrl");
}
