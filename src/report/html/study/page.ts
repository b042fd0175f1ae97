import type { ModelResult, StudyResult } from "../../../analyses/study/result.js";
import { introduction } from "../../../wording/report/page.js";
import { headline, methods, OPENING, settingFacts } from "../../../wording/report/study.js";
import { verdictNotes } from "../../../wording/steps.js";
import { VERDICT_WORDS, verdictKey } from "../../../wording/verdicts.js";
import { bestLayer, leadingModel, nextStepOf, shortLabels } from "../../select.js";
import { scoredTexts } from "../../twins.js";
import { copyButton, typeset, warningList } from "../elements.js";
import { type Html, html } from "../html.js";
import { methodsSection } from "../methods.js";
import type { Page } from "../page.js";
import { accuracySection } from "./accuracy.js";
import { checksSection, stepList } from "./checks.js";
import { answersSection, matchedSection, scoresSection, transferSection } from "./controls.js";
import { promptsSection } from "./prompts.js";
import { residualsSection } from "./residuals.js";

export function studyPage(result: StudyResult, command?: string): Page {
  const { data, models } = result;
  const [notes, next] = [verdictNotes(result), nextStepOf(result)];
  return {
    headline: headline(leadingModel(result).verdict, models, shortLabels(data.labels)),
    kind: OPENING.kind,
    data,
    names: usersNames(result),
    opening: html`<div class="answers${models.length > 1 && " several"}">${models.map(answer)}</div>
      ${notes.length > 0 && html`<p class="notes">${notes.join(" ")}</p>`}
      <div class="next">
        <p><b>${OPENING.next}:</b> ${next.sentence}</p>
        ${next.command !== null && html`<pre>${unbrokenWords(next.command)}</pre>${copyButton(OPENING.copy)}`}
      </div>
      <p class="lead">${introduction(data)}</p>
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

/** A browser would otherwise break a line between a flag's two dashes. */
function unbrokenWords(command: string): Html[] {
  return command.split(" ").map((word, i) => html`${i > 0 && " "}<span>${word}</span>`);
}

function answer(model: ModelResult): Html {
  const { name, verdict, steps, summary, sameAs } = model;
  return html`<div>
    <h3>${name}: ${VERDICT_WORDS[verdict].name}<span class="note">${verdictKey(verdict)}${OPENING.where(bestLayer(model))}</span></h3>
    ${steps ? stepList(steps) : html`<p>${typeset(summary)}</p>`}
    ${sameAs !== null && html`<p>${OPENING.sameWeights(sameAs)}</p>`}
  </div>`;
}
