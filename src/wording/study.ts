import type { Shortfall } from "../analyses/design.js";
import type { Findings, Worded } from "../analyses/result.js";
import { VERDICTS } from "../analyses/study/controls/control.js";
import { verdictAllowedBy } from "../analyses/study/controls/index.js";
import type {
  Check,
  ExamplePrompt,
  LayerResult,
  ModelResult,
  StudyResult,
} from "../analyses/study/result.js";
import type { Dataset } from "../data/dataset.js";
import { wordBaselines } from "./baselines.js";
import { wordBehaviour, wordMatched } from "./behaviour.js";
import type { CheckContext } from "./controls.js";
import { describeFlagged, STATUS_NAMES, strongestRival, wordOutcome } from "./controls.js";
import { describeFixing, describeFolds, describeShortfall } from "./data.js";
import { capitalised, listed, percent, place, uncapitalised, withInterval } from "./format.js";
import { wordNextStep } from "./next-step.js";
import { wordSteps } from "./steps.js";
import { VERDICT_MEANINGS, VERDICT_WORDS } from "./verdicts.js";

/** Fills in every sentence of a study. */
export function wordStudy(study: Findings<StudyResult>): Worded<StudyResult> {
  const models = study.models.map((model) => wordModel(study, model));
  return {
    ...study,
    settings: { ...study.settings, foldScheme: describeFolds(study.settings) },
    models,
    comparison: compareModels(models),
  };
}

function wordModel(study: Findings<StudyResult>, model: Findings<ModelResult>): ModelResult {
  const { labels } = study.data;
  const layers = model.layers.map((layer): LayerResult => {
    const context = { study, model, layer };
    const checks = layer.checks.map((check) => wordOutcome(check, context));
    return { ...layer, checks, sentence: describeLayer(checks, context) };
  });
  const best = layers[model.best];
  const context = { study, model, layer: best };
  const fixing = study.fixesLabel?.length ? ` ${describeFixing(study.fixesLabel)}` : "";
  return {
    ...model,
    summary: summarise(layers, best) + fixing,
    steps: wordSteps(best.checks, context),
    nextStep: wordNextStep(best.checks, context),
    layers,
    baselines: wordBaselines(model.baselines),
    telling: model.telling.map((example) => ({ ...example, note: whyShown(example, labels) })),
    matched: model.matched && wordMatched(model.matched),
    behaviour: model.behaviour && wordBehaviour(model.behaviour, labels),
  };
}

/** The verdict in plain words, with the layer's figures. */
function describeLayer(checks: Check[], context: CheckContext): string {
  const { study, layer } = context;
  const accuracy = withInterval(layer);
  const causes = checks.filter((check) => verdictAllowedBy(check, checks) === layer.verdict);
  switch (layer.verdict) {
    case "too-few":
      return `${VERDICT_MEANINGS["too-few"]} ${describeShortfall(study.shortfall as Shortfall)}`;
    case "no-signal":
      return `No reliable signal. Accuracy could still be as high as ${percent(layer.interval[1])}.`;
    case "fooled-by-decoys":
      return `Tells the prompts apart, at ${accuracy}, but reacts to look-alikes too: it flags ${describeFlagged(context)}.`;
    case "not-above-baselines":
      return `Tells the prompts apart, at ${accuracy}, but no better than a baseline. ${strongestRival(causes, context).reason}`;
    case "incomplete": {
      const isCause = (check: Check) => check.status !== "not-applicable";
      const open = causes
        .filter(isCause)
        .map(({ title, status }) => `${uncapitalised(title)} (${STATUS_NAMES[status]})`);
      const which = context.model.baselines.meanEmbedding ? "" : " that need no model";
      return `Beats the baselines${which}, at ${accuracy}. Not yet shown: ${listed(open)}.`;
    }
    case "supported":
      return `Linearly readable here, at ${accuracy}, and not explained by the alternatives tested.`;
  }
}

function whyShown({ role, score }: Findings<ExamplePrompt>, labels: Dataset["labels"]): string {
  const side = score > 0 ? "positive" : "negative";
  if (role === side) return `The clearest "${labels[side]}" prompt`;
  return `The ${role === "decoy" ? "decoy" : "prompt"} most mistaken for "${labels[side]}"`;
}

/** One model's answer: how many layers got each verdict, and the best layer's sentence. */
function summarise(layers: readonly LayerResult[], best: LayerResult): string {
  if (best.verdict === "too-few") return best.sentence;
  if (layers.length === 1) return `${capitalised(place(best))} ${predicate(best)}`;
  const hasPositions = layers.some(({ position }) => position !== best.position);
  const unit = hasPositions ? "layers and positions" : "layers";
  const strongestFirst = VERDICTS.toReversed();
  const findings = strongestFirst.flatMap((verdict) => {
    const count = layers.filter((layer) => layer.verdict === verdict).length;
    const share = count === layers.length ? `all ${count}` : `${count} of ${layers.length}`;
    const where = verdict === best.verdict ? `${share} ${unit}` : count;
    return count > 0 ? [`${VERDICT_WORDS[verdict].finding} at ${where}`] : [];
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
    return `${scores}, which luck can match. A weak signal is not ruled out.`;
  }
  if (layer.verdict !== "supported") return uncapitalised(layer.sentence);
  return `${scores}. ${VERDICT_MEANINGS.supported}`;
}

/** Several models, side by side by relative depth. */
function compareModels(models: readonly ModelResult[]): string | null {
  if (models.length < 2) return null;
  const distinct = models.filter((model) => model.sameAs === null);
  if (distinct.length < 2) return "These models have the same weights: there is no second model.";
  const [{ verdict }] = distinct;
  const agreement = distinct.every((model) => model.verdict === verdict)
    ? `The models agree: in each, the probe ${VERDICT_WORDS[verdict].finding}.`
    : `The models differ: ${listed(
        distinct.map(
          (model) => `in ${model.name} the probe ${VERDICT_WORDS[model.verdict].finding}`,
        ),
      )}.`;
  const peaks = distinct.map(({ name, layers, best }) => {
    const { accuracy, depth } = layers[best];
    const where = depth === null ? place(layers[best]) : `${percent(depth)} of its depth`;
    return `${name} scores ${percent(accuracy)} at ${where}`;
  });
  return `${agreement} At their best layers, ${listed(peaks)}.`;
}
