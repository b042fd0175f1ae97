import type { LayerResult, ModelResult, StudyResult } from "../../../analyses/study/result.js";
import { capitalised, counted, percent } from "../../../wording/format.js";
import { type Figure, inlineFigure } from "../../figures/figure.js";
import { scatter, scatterPixels } from "../../figures/scatter.js";
import { fileSlugs } from "../../files/names.js";
import { bestLayer, layerAxis, layerName, layerNumber, layersAt } from "../../wording.js";
import { type Html, html } from "../html.js";
import type { Section } from "../shell.js";

export function componentsSection({ models, prompts, plotted, data }: StudyResult): Section {
  const slugs = fileSlugs(models.map((model) => model.name));
  const figures = models.map((model, m) =>
    scatter({
      name: `components-${slugs[m]}`,
      title: `${model.name}, ${layerName(bestLayer(model))}`,
      projection: bestLayer(model).projection,
      labels: plotted.map((index) => prompts[index].label),
      labelNames: data.labels,
    }),
  );
  const sampled = plotted.length < prompts.length;
  const body = html`<p>Each mark is one prompt’s residual, on the two directions along which the
    residuals vary most. The labels played no part in choosing those, so a probe can work even when
    the two kinds overlap here. ${sampled && `A sample of ${counted(plotted.length, "prompt")} is shown.`}</p>
    <div class="panels">${models.map((model, m) => withLayerPicker(model, figures[m]))}</div>`;
  return { name: "Residuals", heading: "What do the residuals look like?", body, figures };
}

function caption(layer: LayerResult): string {
  const [first, second] = layer.projection.explained.map(percent);
  return `At ${layerName(layer)}, the components hold ${first} and ${second} of the variance.`;
}

/** Shows the best layer. The page's script reveals the slider, and moves the dots for it. */
function withLayerPicker(model: ModelResult, figure: Figure): Html {
  const best = bestLayer(model);
  const layers = layersAt(model);
  const frames = layers.map((layer) => ({
    name: String(layerNumber(layer)),
    caption: caption(layer),
    xy: scatterPixels(layer.projection).flat(),
  }));
  const picker = html`<label class="picker" hidden data-frames="${JSON.stringify(frames)}">${capitalised(layerAxis(layers))}
    <input type="range" autocomplete="off" max="${layers.length - 1}" value="${layers.indexOf(best)}">
    <output>${layerNumber(best)}</output>
  </label>`;
  return html`<figure>
    <h3>${model.name}</h3>
    ${inlineFigure(figure)}
    ${layers.length > 1 && picker}
    <figcaption>${caption(best)}</figcaption>
  </figure>`;
}
