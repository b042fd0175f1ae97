import type { TraceResult } from "../../../analyses/trace/result.js";
import { hasSignal } from "../../../analyses/trace/summary.js";
import { counted, listed, percent } from "../../../wording/format.js";
import { positionName } from "../../wording.js";
import { warningList } from "../elements.js";
import { html } from "../html.js";
import { contrast, kicker } from "../opening.js";
import { methodsSection } from "../provenance.js";
import type { Page } from "../shell.js";
import { layerSection } from "./layer.js";
import { lensSection } from "./lens.js";
import { patchingSection } from "./patching.js";

export function tracePage(result: TraceResult, command?: string): Page {
  const { data, model, settings, probes } = result;
  const picked =
    settings.isBestLayer &&
    `The layer is the most accurate of ${probes.length}, so its accuracy is a little optimistic.`;
  return {
    headline: headline(result),
    kicker: kicker(`Trace of ${model.name}`, data),
    opening: html`<p class="lead">A <i>probe</i> scores each prompt from the model’s residual at one
      layer. The <i>gap</i> is how much higher it scores “${data.labels.positive}” than
      “${data.labels.negative}” in a pair that it never saw. That gap splits exactly into what each
      attention <i>head</i> and each <i>MLP</i> wrote.</p>
      <p>This shows where a probe’s signal comes from. Whether the signal is more than wording is a
      question for <code>residprobe study</code>. ${picked}</p>
      ${warningList(result.warnings)}`,
    sections: [
      ...result.layers.map((traced) => layerSection(result, traced)),
      patchingSection(result),
      lensSection(result),
      methodsSection({
        ...result,
        command,
        methods: methods(result),
        models: [{ name: model.name, info: model }],
        settings: [
          ["Folds", settings.foldScheme],
          ["Seed", String(settings.seed)],
        ],
      }),
    ],
  };
}

function headline({ data, layers }: TraceResult): string {
  const [best] = layers.toSorted((a, b) => b.accuracy - a.accuracy);
  const { layer, accuracy, ablation } = best;
  if (!hasSignal(best)) return `Layer ${layer} does not clearly tell ${contrast(data)}.`;
  const change = `from ${percent(accuracy)} to ${percent(ablation.top.accuracy)}`;
  return `Replacing the top ${counted(ablation.heads, "head")} takes layer ${layer}’s probe ${change}.`;
}

function methods({ model, settings, layers, patching, versions }: TraceResult): string {
  const traced = listed(layers.map(({ layer }) => String(layer)));
  const sentences = [
    `With residprobe ${versions.residprobe}, we fitted logistic probes on the residual stream of ${model.name} (layer ${traced}; ${positionName(settings.position)}; ${settings.foldScheme}).`,
    settings.suffix && `Each prompt was followed by “${settings.suffix}”.`,
    "The held-out difference in score between twins was split into the direct contributions of the embedding, each head and each MLP.",
    `In each fold, the top heads were chosen on the training rows and replaced at that token by their training mean, as were ${counted(layers[0].ablation.random.length, "random set")} of as many other heads.`,
    patching.pairs > 0 &&
      `For ${counted(patching.pairs, "pair")}, the final token’s residual was patched in both directions after each block. Intervals are from a bootstrap over pairs.`,
  ];
  return sentences.filter(Boolean).join(" ");
}
