import type { ModelResult, StudyResult } from "../../../analyses/study/result.js";
import { percent } from "../../../wording/format.js";
import { introduction } from "../../../wording/report/page.js";
import { headline, methods, OPENING, settingFacts } from "../../../wording/report/study.js";
import { VERDICT_WORDS } from "../../../wording/verdicts.js";
import { bestLayer, shortLabels, strongestFlatBaseline } from "../../select.js";
import { scoredTexts } from "../../twins.js";
import { typeset, warningList } from "../elements.js";
import { type Html, html } from "../html.js";
import { methodsSection } from "../methods.js";
import type { Page } from "../page.js";
import { accuracySection } from "./accuracy.js";
import { checksSection } from "./checks.js";
import { answersSection, matchedSection, scoresSection, transferSection } from "./controls.js";
import { promptsSection } from "./prompts.js";
import { residualsSection } from "./residuals.js";

export function studyPage(result: StudyResult, command?: string): Page {
  const { data, models } = result;
  return {
    headline: headline(models, shortLabels(data.labels)),
    kind: OPENING.kind,
    data,
    names: usersNames(result),
    opening: html`<p class="lead">${introduction(data)}</p>
      <div class="answers">${models.map(answer)}</div>
      ${warningList(result.warnings)}`,
    sections: [
      accuracySection(result),
      checksSection(result),
      scoresSection(result),
      transferSection(result),
      matchedSection(result),
      answersSection(result),
      residualsSection(result),
      promptsSection(result),
      methodsSection({
        ...result,
        command,
        methods: methods(result),
        settings: settingFacts(result),
      }),
    ],
  };
}

function usersNames({ models, transfer, prompts, decoys }: StudyResult): Page["names"] {
  return [
    ...models.flatMap(({ name, info, behaviour }) => [
      name,
      info?.system,
      behaviour?.answerPrompt.trim(),
      ...(behaviour?.answers ?? []),
    ]),
    ...transfer.map(({ column }) => column),
    ...scoredTexts({ prompts, decoys, models }).flatMap(({ id, group, columns = {} }) => [
      id,
      group,
      ...Object.keys(columns),
    ]),
  ];
}

function answer(model: ModelResult): Html {
  const best = bestLayer(model);
  const stat = (share: number, meaning: string) =>
    html`<span><strong>${percent(share)}</strong> ${meaning}</span>`;
  return html`<div>
    <h3>${model.name}: ${VERDICT_WORDS[model.verdict].name}</h3>
    <div class="stats note">
      ${stat(best.accuracy, OPENING.probeScore(best))}
      ${stat(strongestFlatBaseline(model).accuracy, OPENING.baselineScore)}
      ${best.decoysFlagged !== null && stat(best.decoysFlagged, OPENING.decoysFlagged)}
    </div>
    <p>${typeset(model.summary)}</p>
    ${model.sameAs !== null && html`<p>${OPENING.sameWeights(model.sameAs)}</p>`}
  </div>`;
}
