import type { Findings, Worded } from "../analyses/result.js";
import type { LayerResult } from "../analyses/study/result.js";
import type { Patching, TracedLayer, TraceResult } from "../analyses/trace/result.js";
import { hasSignal, totalOf, totalsOf } from "../analyses/trace/summary.js";
import type { TraceFindings } from "../analyses/trace/trace.js";
import { mean } from "../stats/index.js";
import { wordBehaviour } from "./behaviour.js";
import { describeFolds } from "./data.js";
import { counted, percent, withInterval } from "./format.js";
import { wordStudy } from "./study.js";
export function wordTrace({ study, ...findings }: TraceFindings): Worded<TraceResult> {
  const { settings, layers, behaviour, patching, data } = findings;
  const studied = wordStudy(study).models[0].layers;
  function studyOf(traced: number): TracedLayer["study"] {
    const { verdict, sentence, unbeaten } = studied.find(
      ({ layer }) => layer === traced,
    ) as LayerResult;
    return { verdict, sentence, unbeaten };
  }
  const cause = behaviour.p === null ? "no answer" : "no gap in the answer";
  const patched =
    patching.layers.length > 0
      ? describePatching(patching.layers)
      : `Nothing was patched, since there is ${cause} to trace.`;
  return {
    ...findings,
    settings: { ...settings, foldScheme: describeFolds(settings) },
    layers: layers.map((layer) => ({
      ...layer,
      study: studyOf(layer.layer),
      sentence: describeLayer(layer),
    })),
    behaviour: wordBehaviour(behaviour, data.labels),
    patching: { ...patching, sentence: patched },
  };
}

function describeLayer(traced: Findings<TracedLayer>): string {
  const { layer, attribution, topHeads, ablation } = traced;
  const scores = `Layer ${layer}'s probe scores ${withInterval(traced)}`;
  if (!hasSignal(traced)) {
    return `${scores}, which is not clearly above chance, so its parts may be noise.`;
  }
  const share = (part: number) => percent(part / attribution.gap);
  const { heads, mlps, embedding } = totalsOf(attribution);
  const top = totalOf(topHeads.map((head) => head.contribution));
  const random = mean(ablation.random.map((draw) => draw.accuracy));
  return (
    `${scores}. Heads write ${share(heads)} of the difference between twins, MLPs ${share(mlps)} ` +
    `and the embedding ${share(embedding)}. Of the whole, ${share(top)} comes from the top ` +
    `${counted(ablation.heads, "head")}. Replacing the top heads by their mean leaves an accuracy ` +
    `of ${percent(ablation.top.accuracy)}, against ${percent(random)} for as many random heads.`
  );
}

function describePatching(layers: Patching["layers"]): string {
  const lastShort = layers.findLastIndex(({ share }) => share < 0.5);
  const { layer, share, interval } = layers[Math.min(lastShort + 1, layers.length - 1)];
  return (
    `From layer ${layer} on, the final token carries at least half of that gap ` +
    `(${percent(share)} there, with an interval of ${interval.map(percent).join(" to ")}).`
  );
}
