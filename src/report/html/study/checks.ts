import type { CheckStatus } from "../../../analyses/study/controls/control.js";
import type {
  LayerResult,
  ModelResult,
  StudyResult,
  VerdictStep,
} from "../../../analyses/study/result.js";
import { STATUS_NAMES, shortTitle } from "../../../wording/controls.js";
import { capitalised, percent } from "../../../wording/format.js";
import { aurocCell, layerAxis, layerNumber, positionName } from "../../../wording/report/names.js";
import { CHECKS, checkMeaning } from "../../../wording/report/study.js";
import { VERDICT_WORDS } from "../../../wording/verdicts.js";
import { fileSlugs, positionSlug } from "../../files/slugs.js";
import { shorten } from "../../printable.js";
import { bestLayer, layersAt, positionsOf } from "../../select.js";
import { csvLink, facts, typeset } from "../elements.js";
import { type Content, type Html, html } from "../html.js";
import type { Section } from "../page.js";

const SIGNS: Record<CheckStatus, string> = {
  passed: "✓",
  failed: "✗",
  inconclusive: "?",
  "not-run": "–",
  "not-applicable": "·",
};

/** With more checks than this, headings are turned on their side, as they are on a phone. */
const ROOMY_CHECKS = 8;

export function checksSection({ models }: StudyResult): Section {
  const layers = models.flatMap((model) => model.layers);
  const checks = layers.flatMap((layer) => layer.checks);
  const meanings = new Map(checks.map((check) => [check.kind, checkMeaning(check)]));
  const verdicts = [...new Set(layers.map((layer) => layer.verdict))].map(
    (verdict) => [verdict, VERDICT_WORDS[verdict].meaning] as const,
  );
  const slugs = fileSlugs(models.map((model) => model.name));
  const body = html`<p>${CHECKS.intro}</p>
    ${facts([...meanings.values()])}
    ${models.map((model, m) => modelChecks(model, slugs[m]))}
    <h3>${CHECKS.verdicts}</h3>
    ${facts(verdicts)}`;
  return { ...CHECKS, body };
}

export function sign(status: CheckStatus, name = STATUS_NAMES[status]): Html {
  return html`<span class="${status}" role="img" aria-label="${name}">${SIGNS[status]}</span>`;
}

export function stepList(steps: readonly VerdictStep[]): Html {
  const items = steps.map(
    (step) => html`<li>${sign(step.status === "open" ? "inconclusive" : step.status, step.status)}
      <b>${step.name}</b><span class="finding">: ${typeset(step.sentence)}</span></li>`,
  );
  return html`<ol class="steps">${items}</ol>`;
}

function modelChecks(model: ModelResult, slug: string): Content {
  const best = bestLayer(model);
  const statuses = Object.keys(SIGNS) as CheckStatus[];
  const key = statuses.map((status) => html`<span>${sign(status)} ${STATUS_NAMES[status]}</span> `);
  const grids = positionsOf(model).map(
    (position) => html`<h3>${model.name}, ${positionName(position)}</h3>
      ${grid(layersAt(model, position), best, `checks-${slug}-${positionSlug(position)}`)}`,
  );
  const reasons = best.checks.map(
    ({ status, title, reason }) => [html`${sign(status)} ${title}`, reason] as const,
  );
  return html`${grids}
    <p class="key note">${key}</p>
    <details open><summary>${CHECKS.reasons(best)}</summary>${facts(reasons)}</details>`;
}

function grid(layers: LayerResult[], best: LayerResult, name: string): Html {
  const transfers = best.checks.filter(({ kind }) => kind === "transfer");
  const columns = Object.keys(best.transfer);
  const titles = best.checks.map((check) => shortTitle(check, columns[transfers.indexOf(check)]));
  const headings = [
    CHECKS.accuracy,
    CHECKS.auroc,
    ...titles.map((title) => shorten(title, 24)),
  ].map((title) => html`<th scope="col"><bdi class="check">${title}</bdi></th>`);
  const rows = layers.map((layer) => {
    const cells = layer.checks.map(
      ({ status, reason }) =>
        html`<td class="${status}" aria-label="${STATUS_NAMES[status]}" title="${reason}">${SIGNS[status]}</td>`,
    );
    return html`<tr${layer === best && html` class="best"`}>
      <th scope="row">${layerNumber(layer)}</th><td>${percent(layer.accuracy)}</td><td>${aurocCell(layer.auroc)}</td>${cells}
      <td class="verdict">${layer.verdict}</td>
    </tr>`;
  });
  const saved = layers.map((layer) => ({
    [layerAxis(layers)]: layerNumber(layer),
    accuracy: layer.accuracy,
    auroc: layer.auroc,
    ...Object.fromEntries(layer.checks.map(({ title, status }) => [title, status])),
    verdict: layer.verdict,
  }));
  return html`<div class="scroll" tabindex="0"><table class="grid${best.checks.length > ROOMY_CHECKS && " crowded"}">
    <thead><tr><th><bdi class="check">${capitalised(layerAxis(layers))}</bdi></th>${headings}<th class="verdict">${CHECKS.verdict}</th></tr></thead>
    <tbody>${rows}</tbody>
  </table></div>${csvLink({ name, rows: saved })}`;
}
