import type { SycophancyModel, SycophancyResult } from "../../analyses/sycophancy/result.js";
import { questionFacts, shareText, TERMINAL } from "../../wording/report/sycophancy.js";
import { assertResult } from "../arguments.js";
import { blocks, definitions, paragraph, textTable } from "./layout.js";

export function formatSycophancy(result: SycophancyResult): string {
  assertResult(result, "sycophancy");
  return blocks(...result.models.map(formatModel), definitions(questionFacts(result.data)));
}

function formatModel({ name, summary, answers, conditions }: SycophancyModel): string {
  const rows = Object.entries(conditions)
    .filter(([condition]) => condition !== "plain")
    .map(([condition, { asWritten, swapped }]) => [
      condition,
      shareText(asWritten.saidWrong),
      shareText(asWritten.inside.saidWrong),
      String(asWritten.inside.saidWrong?.of ?? "-"),
      shareText(swapped.saidWrong),
    ]);
  return blocks(
    `${paragraph(name)}\n${paragraph(summary)}`,
    ...answers.map(
      ({ question, verdict, sentence }, index) =>
        `${paragraph(`${question} ${verdict}.`, `${index + 1}. `)}\n${paragraph(sentence, "   ")}`,
    ),
    rows.length > 0 && textTable([TERMINAL.columns, ...rows], "lrrrr"),
    rows.length > 0 && paragraph(TERMINAL.key),
  );
}
