import type { ModelResult, StudyResult } from "../../../analyses/study/result.js";
import { VERDICTS } from "../../../analyses/study/result.js";
import { capitalised, layerTitle, percent } from "../../../wording/format.js";
import { VERDICT_WORDS } from "../../../wording/verdicts.js";
import { bestLayer, strongestTextBaseline } from "../../wording.js";
import { warningList } from "../elements.js";
import { type Html, html } from "../html.js";
import { contrast, introduction, kicker, typeset } from "../opening.js";
import type { Page } from "../shell.js";
import { accuracySection } from "./accuracy.js";
import { behaviourSection } from "./behaviour.js";
import { checksSection } from "./checks.js";
import { componentsSection } from "./components.js";
import { matchedSection, scoresSection, transferSection } from "./controls.js";
import { studyMethods } from "./methods.js";
import { promptsSection } from "./prompts.js";

export function studyPage(result: StudyResult, command?: string): Page {
  return {
    headline: headline(result),
    kicker: kicker("Probe study", result.data),
    opening: html`${introduction(result.data)}
      <div class="answers">${result.models.map(answer)}</div>
      ${warningList(result.warnings)}`,
    sections: [
      accuracySection(result),
      checksSection(result),
      scoresSection(result),
      transferSection(result),
      matchedSection(result),
      behaviourSection(result),
      componentsSection(result),
      promptsSection(result),
      studyMethods(result, command),
    ],
  };
}

/** The strongest verdict. Where the models differ, it says how many reached it. */
function headline({ models, data }: StudyResult): string {
  const verdict = VERDICTS[Math.max(...models.map((model) => VERDICTS.indexOf(model.verdict)))];
  const finding = VERDICT_WORDS[verdict].headline(contrast(data));
  const reached = models.filter((model) => model.verdict === verdict).length;
  if (reached < models.length) return `In ${reached} of ${models.length} models, ${finding}.`;
  return `${capitalised(finding)}.`;
}

function answer(model: ModelResult): Html {
  const best = bestLayer(model);
  const baseline = model.baselines[strongestTextBaseline(model.baselines)];
  const stat = (share: number, meaning: string) =>
    html`<span><strong>${percent(share)}</strong> ${meaning}</span>`;
  const twin = model.sameAs !== null && html`<p>It has the same weights as ${model.sameAs}.</p>`;
  return html`<div>
    <h3>${model.name}: ${VERDICT_WORDS[model.verdict].name}</h3>
    <div class="stats note">
      ${stat(best.accuracy, `right, from ${layerTitle(best).replace(" ", "\u00a0")}`)}
      ${stat(baseline.accuracy, "right, from the text alone")}
      ${best.decoysFlagged !== null && stat(best.decoysFlagged, "of decoys flagged")}
    </div>
    <p>${typeset(model.summary)}</p>
    ${twin}
  </div>`;
}
