import type { ModelResult, StudyResult } from "../../../analyses/study/result.js";
import { layerName } from "../../../wording/report/names.js";
import { BY_TOKEN, MISTAKES } from "../../../wording/report/study.js";
import { bestLayer } from "../../select.js";
import { heatMap, verbatim } from "../elements.js";
import { type Content, html } from "../html.js";
import type { Section } from "../page.js";
import { mistakeTable } from "./mistakes.js";

export function promptsSection(result: StudyResult): Section {
  const { models, data } = result;
  const hasHeatMaps = models.some((model) => model.telling.length > 0);
  const aboutHeat = html`<h3>${BY_TOKEN.heading}</h3>
    <p>${BY_TOKEN.intro}
    <span class="up strong" style="--heat:.8">${BY_TOKEN.towards(data.labels.positive)}</span> ${BY_TOKEN.or}
    <span class="down strong" style="--heat:.8">${BY_TOKEN.towards(data.labels.negative)}</span>.
    ${BY_TOKEN.caveat}</p>`;
  const body = html`${mistakeTable(result)}
    ${hasHeatMaps && [aboutHeat, models.map(heatMaps)]}`;
  return { ...MISTAKES, body };
}

function heatMaps(model: ModelResult): Content {
  if (model.telling.length === 0) return undefined;
  // A few tokens score far beyond the rest, and would leave all the others pale.
  const sizes = model.telling.flatMap(({ tokens }) => tokens.map(({ score }) => Math.abs(score)));
  const limit = sizes.sort((a, b) => a - b)[Math.floor(0.9 * sizes.length)];
  const maps = model.telling.map(({ note, id, score, tokens }) => {
    const values = tokens.map((token) => ({ text: token.text, value: token.score }));
    return html`<div class="note"><b>${note}</b> · ${verbatim(id)} · ${BY_TOKEN.score(score)}</div>
      ${heatMap(values, limit)}`;
  });
  return html`<h3>${model.name}, ${layerName(bestLayer(model))}</h3>${maps}`;
}
