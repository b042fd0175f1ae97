import type { LayerResult, ModelResult, Verdict } from "../analyses/study/result.js";
import { capitalised, listed, percent, place, uncapitalised, withInterval } from "./format.js";
import { VERDICT_MEANINGS } from "./verdicts.js";

const FINDINGS: Record<Verdict, string> = {
  "too-few": "has too few examples to judge",
  "no-signal": "shows no reliable signal",
  "fooled-by-decoys": "is fooled by decoys",
  "not-above-baselines": "does no better than a baseline",
  incomplete: "beats the baselines with some controls still open",
  supported: "passes every check",
};

/** One model's answer: how many layers got each verdict, and the best layer's sentence. */
export function summarise(layers: readonly LayerResult[], best: LayerResult): string {
  if (best.verdict === "too-few") return best.sentence;
  if (layers.length === 1) return `${capitalised(place(best))} ${predicate(best)}`;
  const hasPositions = layers.some(({ position }) => position !== best.position);
  const unit = hasPositions ? "layers and positions" : "layers";
  const strongestFirst = (Object.keys(VERDICT_MEANINGS) as Verdict[]).reverse();
  const findings = strongestFirst.flatMap((verdict) => {
    const count = layers.filter((layer) => layer.verdict === verdict).length;
    const share = count === layers.length ? `all ${count}` : `${count} of ${layers.length}`;
    const where = verdict === best.verdict ? `${share} ${unit}` : count;
    return count > 0 ? [`${FINDINGS[verdict]} at ${where}`] : [];
  });
  const sentences = [
    `The probe ${listed(findings)}.`,
    `The best, ${place(best)}, ${predicate(best)}`,
  ];
  // That verdict hides a second fault, which better decoys alone would not mend.
  const text = best.checks.find(({ kind }) => kind === "text-baselines");
  if (best.verdict === "fooled-by-decoys" && text?.status === "failed") sentences.push(text.reason);
  return sentences.join(" ");
}

/** A layer's sentence, worded to follow the layer's name. */
function predicate(layer: LayerResult): string {
  const scores = `scores ${withInterval(layer)}`;
  if (layer.verdict === "no-signal") {
    return `${scores}, which shuffled labels can match. A weak signal is not ruled out.`;
  }
  if (layer.verdict !== "supported") return uncapitalised(layer.sentence);
  return `${scores}. ${VERDICT_MEANINGS.supported}`;
}

/** Several models, side by side by relative depth. */
export function compareModels(models: readonly ModelResult[]): string | null {
  if (models.length < 2) return null;
  const distinct = models.filter((model) => model.sameAs === null);
  if (distinct.length < 2) return "These models have the same weights: there is no second model.";
  const [{ verdict }] = distinct;
  const agreement = distinct.every((model) => model.verdict === verdict)
    ? `The models agree: in each, the probe ${FINDINGS[verdict]}.`
    : `The models differ: ${listed(
        distinct.map((model) => `in ${model.name} the probe ${FINDINGS[model.verdict]}`),
      )}.`;
  const peaks = distinct.map(({ name, layers, best }) => {
    const { accuracy, depth } = layers[best];
    const where = depth === null ? place(layers[best]) : `${percent(depth)} of its depth`;
    return `${name} scores ${percent(accuracy)} at ${where}`;
  });
  return `${agreement} At their best layers, ${listed(peaks)}.`;
}
