import type { ModelResult, StudyResult } from "../../../analyses/study/result.js";
import { layerName, signed } from "../../../wording/report/names.js";
import { BY_TOKEN, PROMPTS } from "../../../wording/report/study.js";
import { shorten } from "../../printable.js";
import { bestLayer } from "../../select.js";
import { type Column, heatMap, table, verbatim } from "../elements.js";
import { type Content, type Html, html } from "../html.js";
import type { Section } from "../page.js";

const PROMPTS_SHOWN = 500;
const LONGEST_TEXT = 400;

export function promptsSection(result: StudyResult): Section {
  const { prompts, models, data } = result;
  const hasHeatMaps = models.some((model) => model.telling.length > 0);
  const aboutHeat = html`<h3>${BY_TOKEN.heading}</h3>
    <p>${BY_TOKEN.intro}
    <span class="up strong" style="--heat:.8">${BY_TOKEN.towards(data.labels.positive)}</span> ${BY_TOKEN.or}
    <span class="down strong" style="--heat:.8">${BY_TOKEN.towards(data.labels.negative)}</span>.
    ${BY_TOKEN.caveat}</p>`;
  const body = html`<p>${PROMPTS.intro} <span class="failed">✗</span>.
    ${PROMPTS.extent(prompts.length, PROMPTS_SHOWN)}</p>
    ${promptTable(result)}
    ${hasHeatMaps && [aboutHeat, models.map(heatMaps)]}`;
  return { ...PROMPTS, body };
}

function promptTable({ prompts, models, data }: StudyResult): Html {
  /** Below zero for a mistake. */
  const margin = (model: ModelResult, i: number) =>
    model.scores.prompts[i] * (prompts[i].label ? 1 : -1);
  const worst = prompts.map((_, i) => Math.min(...models.map((model) => margin(model, i))));
  const order = [...prompts.keys()].sort((a, b) => worst[a] - worst[b]);
  const scoreColumns = models.map(
    (model): Column<number> => ({
      heading: models.length > 1 ? shorten(model.name, 24) : PROMPTS.score,
      numeric: true,
      sort: (i) => model.scores.prompts[i],
      cell: (i) => [
        margin(model, i) < 0 && html`<span class="failed">✗</span> `,
        signed(model.scores.prompts[i]),
      ],
    }),
  );
  const promptColumn: Column<number> = {
    heading: PROMPTS.prompt,
    sort: (i) => worst[i],
    cell: (i) => {
      const { id, text, label } = prompts[i];
      const name = label ? data.labels.positive : data.labels.negative;
      const short = (words: string) => shorten(words, LONGEST_TEXT);
      return html`${verbatim(short(text))}<small><b>${short(name)}</b> · ${short(id)}</small>`;
    },
  };
  return table(order.slice(0, PROMPTS_SHOWN), [promptColumn, ...scoreColumns], true);
}

function heatMaps(model: ModelResult): Content {
  if (model.telling.length === 0) return undefined;
  // A few tokens score far beyond the rest, and would leave all the others pale.
  const sizes = model.telling.flatMap(({ tokens }) => tokens.map(({ score }) => Math.abs(score)));
  const limit = sizes.sort((a, b) => a - b)[Math.floor(0.9 * sizes.length)];
  const maps = model.telling.map(({ note, id, score, tokens }) => {
    const values = tokens.map((token) => ({ text: token.text, value: token.score }));
    return html`<div class="note"><b>${note}</b> · ${id} · ${BY_TOKEN.score(score)}</div>
      ${heatMap(values, limit)}`;
  });
  return html`<h3>${model.name}, ${layerName(bestLayer(model))}</h3>${maps}`;
}
