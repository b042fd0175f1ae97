import type { LayerResult, ModelResult, StudyResult } from "../../../analyses/study/result.js";
import { capitalised } from "../../../wording/format.js";
import { layerAxis, layerName, layerNumber } from "../../../wording/report/names.js";
import { RESIDUALS } from "../../../wording/report/study.js";
import { type Figure, fileTitle } from "../../figures/figure.js";
import { scatter, scatterPixels } from "../../figures/scatter.js";
import { fileSlugs } from "../../files/slugs.js";
import { bestLayer, layersAt } from "../../select.js";
import { figureBlock } from "../elements.js";
import { type Html, html } from "../html.js";
import type { Section } from "../page.js";

export function residualsSection(result: StudyResult): Section {
  const { models, prompts, plotted, data } = result;
  const slugs = fileSlugs(models.map((model) => model.name));
  const figures = models.map((model, m) =>
    scatter({
      name: `components-${slugs[m]}`,
      title: titleAt(model, bestLayer(model)),
      projection: bestLayer(model).projection,
      labels: plotted.map((index) => prompts[index].label),
      labelNames: data.labels,
    }),
  );
  const body = html`<p>${RESIDUALS.intro(result)}</p>
    <div class="panels">${models.map((model, m) => withLayerPicker(model, figures[m]))}</div>`;
  return { ...RESIDUALS, body, figures };
}

function titleAt(model: ModelResult, layer: LayerResult): string {
  return `${model.name}, ${layerName(layer)}`;
}

/** Shows the best layer. The page's script reveals the slider, and moves the dots for it. */
function withLayerPicker(model: ModelResult, figure: Figure): Html {
  const best = bestLayer(model);
  const layers = layersAt(model);
  const frames = layers.map((layer) => ({
    name: String(layerNumber(layer)),
    title: fileTitle({ ...figure, title: titleAt(model, layer) }),
    caption: RESIDUALS.caption(layer),
    xy: scatterPixels(layer.projection).flat(),
  }));
  const picker = html`<label class="picker" hidden data-frames="${JSON.stringify(frames)}">${capitalised(layerAxis(layers))}
    <input type="range" autocomplete="off" max="${layers.length - 1}" value="${layers.indexOf(best)}">
    <output>${layerNumber(best)}</output>
  </label>`;
  const controls = layers.length > 1 && picker;
  return figureBlock(figure, RESIDUALS.caption(best), { heading: model.name, controls });
}
