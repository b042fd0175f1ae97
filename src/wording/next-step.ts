// The one thing to do next, for this verdict and this data.

import { COMFORTABLE_GROUPS, type Shortfall } from "../analyses/design.js";
import type { RelatedRows } from "../analyses/study/controls/control.js";
import { verdictAllowedBy } from "../analyses/study/controls/index.js";
import type { Check, NextStep } from "../analyses/study/result.js";
import { isOneToken } from "../model/text/positions.js";
import { CROSSED_EXAMPLE, commandFor, DEFAULT_EXAMPLE } from "./command.js";
import type { CheckContext } from "./controls.js";
import { rivalOf, strongestRival } from "./controls.js";
import {
  CROSS_COMMAND,
  columnLeakAdvice,
  describeShortfall,
  EASY_DECOYS,
  groupingAdvice,
} from "./data.js";
import { percent, shellWord } from "./format.js";

/** Below this many groups, more data is a likelier cure for no signal than another model is. */
const PLENTY_OF_GROUPS = 100;
/** A baseline below this gives little away. If a layer cannot beat it, the layer is weak. */
const WEAK_AUROC = 0.6;

/** For the baselines that crossed pairs are not the plainest cure for. */
const CURES: Record<string, string> = {
  firstToken: "The first token gives the label away. Start both labels' prompts in the same ways.",
  lastToken: "The last token gives the label away. End both labels' prompts in the same ways.",
  length: "Length gives the label away. Make both labels' prompts equally long.",
  surprisal:
    "The probe may just be reading how unlikely a prompt sounds. Add likely and unlikely prompts to both labels, such as surprising truths and believable falsehoods.",
};

const LEAKS: Record<string, string> = {
  repeats: "Word order gives the label away.",
  meanEmbedding: "Single words' meanings give the label away.",
  lastWordEmbedding: "The last word's meaning gives the label away.",
  randomWeights: "Even an untrained model finds the label in the words.",
};

export function wordNextStep(checks: readonly Check[], context: CheckContext): NextStep {
  const { study, model, layer } = context;
  if (layer.verdict === "too-few") {
    const shortfall = describeShortfall(study.shortfall as Shortfall);
    return advice(`Add prompts. ${shortfall} Aim for ${COMFORTABLE_GROUPS} or more.`);
  }
  // Until related rows are kept together, every other figure is in doubt.
  if (model.related?.stillBelowChance.length) return regroup(model.related, context);
  const causes = checks.filter((check) => verdictAllowedBy(check, checks) === layer.verdict);
  switch (layer.verdict) {
    case "no-signal":
      return afterNoSignal(context);
    case "fooled-by-decoys":
      return afterDecoys(context);
    case "not-above-baselines":
      return afterBaseline(strongestRival(causes, context), context);
    case "incomplete":
      return afterOpen(causes, context);
    case "supported":
      return afterSupported(context);
  }
}

function advice(sentence: string, command: string | null = null): NextStep {
  return { sentence, command };
}

function afterNoSignal(context: CheckContext): NextStep {
  const { study, model } = context;
  const { positions } = study.settings;
  if (!model.imported && model.layers.length < positions.length * (model.info?.layers ?? 0)) {
    return advice(
      "Study every layer: the signal may be in one that was left out.",
      commandFor("study", context, { position: positions.filter((known) => known !== null) }),
    );
  }
  const untried = (["last-word", "mean"] as const).filter((other) => !positions.includes(other));
  if (!model.imported && untried.length > 0) {
    return advice(
      "Read the prompts at other positions: a signal can be clear at one token and gone by the next.",
      commandFor("study", context, { position: untried }),
    );
  }
  return afterWeakSignal(context);
}

function afterWeakSignal(context: CheckContext): NextStep {
  const { data } = context.study;
  if (data.groups >= PLENTY_OF_GROUPS) {
    return withOtherModel("Any signal here is weak. Try another model, or a larger one.", context);
  }
  const unit = { pairs: "pairs", rows: "prompts" }[data.design as string] ?? "groups";
  return advice(`Add prompts: ${data.groups} ${unit} are too few to be sure of a weak signal.`);
}

/** Better decoys would not help a probe that does no better than the words alone. */
function afterDecoys(context: CheckContext): NextStep {
  const { study, model } = context;
  if (readsWords(context)) return crossing(context);
  const { roles, labels, decoys, rows } = study.data;
  const cause = `The probe reads something that decoys share with "${labels.positive}" prompts.`;
  const changes = { negative: roles.decoy, positive: roles.positive, decoy: "none" };
  const canSwap = roles.positive && roles.decoy && 2 * decoys === rows && !model.imported;
  const command = canSwap && commandFor("study", context, { ...changes, positiveLabel: undefined });
  return command
    ? advice(`${cause} Use the decoys as the negatives, and see if a signal is left.`, command)
    : advice(`${cause} Add prompts like the decoys under the label "${labels.negative}".`);
}

function readsWords({ model, layer }: CheckContext): boolean {
  return (["tokens", "tokenPairs"] as const).some(
    (name) => layer.unbeaten?.includes(name) && model.baselines[name].auroc >= WEAK_AUROC,
  );
}

function afterBaseline(check: Check, context: CheckContext): NextStep {
  const { subject = "" } = check;
  const { related } = context.model;
  const rival = rivalOf(check, context);
  if (!rival || rival.auroc < WEAK_AUROC) return afterWeakSignal(context);
  if (subject === "columns") return advice(columnLeakAdvice(rival.column));
  if (readsWords(context)) return crossing(context);
  // Guards go by spelling, so they miss near copies such as "dog" and "dogs".
  if (related && check.kind === "word-meanings") return regroup(related, context);
  return subject in CURES ? advice(CURES[subject]) : crossing(context, LEAKS[subject]);
}

function crossing({ study }: CheckContext, cause = "The wording gives the label away."): NextStep {
  if (study.data.files[0]?.path === DEFAULT_EXAMPLE) {
    return advice(
      `${cause} Try the second example, whose crossed pairs have the same words in both twins.`,
      `residprobe study ${shellWord(CROSSED_EXAMPLE)} --position last-word`,
    );
  }
  return advice(
    `${cause} Use crossed pairs, which balance words and their order. First list pairs of options, such as bus and train, in two named columns of options.csv. Add --templates to use your own sentences.`,
    CROSS_COMMAND,
  );
}

function regroup(related: RelatedRows, context: CheckContext): NextStep {
  const { column } = related;
  return advice(
    groupingAdvice(related),
    column === null ? null : commandFor("study", context, { group: column }),
  );
}

function afterOpen(causes: readonly Check[], context: CheckContext): NextStep {
  const { study, model, layer } = context;
  const failed = causes.find(({ status }) => status === "failed");
  if (!failed && model.imported) {
    return advice(
      "The open baselines need the model itself. If residprobe can run it, study it with --model.",
      model.info && commandFor("study", context, { model: model.info.name }),
    );
  }
  const check = failed ?? causes[0];
  if (check.code === "easy-decoys") return advice(EASY_DECOYS);
  if (check.code) return advice(check.reason);
  if (check.kind === "decoys") {
    return advice(
      "The decoys score between the two labels, or are too few to tell. Add more, and rewrite any that could be read as positive.",
    );
  }
  const held = study.transfer.find(({ column }) => column === check.subject);
  if (!held) {
    return advice(
      "The probe may just be reading what the model is about to say. Add pairs in which the model says the same to both twins.",
    );
  }
  const { byValue } = layer.details.transfer[held.column];
  const least = byValue.reduce((a, b) => Math.min(a, b));
  return advice(
    `Add prompts with more values of "${held.column}", so that the probe cannot lean on a few. It does worst on "${held.values[byValue.indexOf(least)].value}", at ${percent(least)}.`,
  );
}

function afterSupported(context: CheckContext): NextStep {
  const { study, model, layer } = context;
  const scope = "Only the explanations tested here are ruled out.";
  if (
    study.data.design !== "pairs" ||
    model.site !== "resid_post" ||
    !isOneToken(layer.position ?? "last")
  ) {
    return withOtherModel(`${scope} See whether the result holds in another model.`, context);
  }
  return advice(
    `${scope} To look for others, find the heads and tokens that carry the signal.`,
    commandFor("trace", context, { layers: layer.layer, center: undefined, probe: undefined }),
  );
}

function withOtherModel(sentence: string, context: CheckContext): NextStep {
  const isNew = (name: string) => context.study.models.every((used) => !used.name.includes(name));
  const model = ["pythia-410m", "smollm2-360m-instruct"].find(isNew);
  return advice(sentence, model && commandFor("study", context, { model }));
}
