import { VERDICT_MEANINGS } from "../../study/glossary.js";
import type { ModelResult, StudyResult, Verdict } from "../../study/result.js";
import { capitalised, layerTitle, percent } from "../../study/wording.js";
import { warningList } from "../page/elements.js";
import { type Html, html } from "../page/html.js";
import { contrast, introduction, kicker, typeset } from "../page/opening.js";
import type { Page } from "../page/shell.js";
import { bestLayer, strongestTextBaseline, VERDICT_NAMES } from "../wording.js";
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
  const order = Object.keys(VERDICT_MEANINGS) as Verdict[];
  const verdict = order[Math.max(...models.map((model) => order.indexOf(model.verdict)))];
  const tells = `a probe tells ${contrast(data)}`;
  const finding = {
    "too-few": "there are too few examples to judge",
    "no-signal": `no layer reliably tells ${contrast(data)}`,
    "fooled-by-decoys": `${tells}, but look-alikes fool it`,
    "not-above-baselines": `${tells}, but not clearly better than it can without the trained model`,
    incomplete: `${tells} better than the baselines, but some checks remain open`,
    supported: `${tells}, and the alternatives tested do not explain it`,
  }[verdict];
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
    <h3>${model.name}: ${VERDICT_NAMES[model.verdict]}</h3>
    <div class="stats note">
      ${stat(best.accuracy, `right, from ${layerTitle(best).replace(" ", "\u00a0")}`)}
      ${stat(baseline.accuracy, "right, from the text alone")}
      ${best.decoysFlagged !== null && stat(best.decoysFlagged, "of decoys flagged")}
    </div>
    <p>${typeset(model.summary)}</p>
    ${twin}
  </div>`;
}
