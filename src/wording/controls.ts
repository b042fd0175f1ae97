import { MIN_GROUPS } from "../analyses/design.js";
import type { Findings } from "../analyses/result.js";
import type { BaselineScore } from "../analyses/study/baselines/index.js";
import type { CheckStatus, Outcome } from "../analyses/study/controls/control.js";
import type { Check, LayerResult, ModelResult, StudyResult } from "../analyses/study/result.js";
import type { Estimate } from "../stats/index.js";
import { ALPHA, rounded } from "../stats/index.js";
import { baselineMeaning, describeScore, tooEasy } from "./baselines.js";
import {
  columnAdvice,
  decoyAdvice,
  describeSkipped,
  EASY_DECOYS,
  groupingAdvice,
  SKIPPED_COLUMNS,
} from "./data.js";
import {
  capitalised,
  counted,
  listed,
  mapValues,
  percent,
  pValue,
  withInterval,
} from "./format.js";
import { VERDICT_WORDS } from "./verdicts.js";
/** What a check's sentence can draw on. */
export interface CheckContext {
  study: Findings<StudyResult>;
  model: Findings<ModelResult>;
  layer: Findings<LayerResult>;
}

interface ControlWords {
  title: string;
  /** What it asks, in one line. */
  question: string;
  /** What was found or, for a check that was not run, what to add. */
  reason(check: Outcome, context: CheckContext): string;
  /** Its sentence in a methods paragraph. */
  method?(study: StudyResult): string;
}

export const STATUS_NAMES: Record<CheckStatus, string> = {
  passed: "passed",
  failed: "failed",
  inconclusive: "inconclusive",
  "not-run": "not run",
  "not-applicable": "not applicable",
};

/** Reasons that any control can give. */
const REASONS: Record<string, string> = {
  "too-few": VERDICT_WORDS["too-few"].meaning,
  "not-needed": "Skipped to save time, since no layer passed the checks before it.",
  "needs-model": "This check needs the model, and these residuals were imported.",
  "needs-pairs": "This check compares twins, and the prompts are not in pairs.",
};

/** A control that is not here goes by its kind, and gives its code and evidence as they are. */
const CONTROL_WORDS: Record<string, ControlWords> = {
  "shuffled-labels": {
    title: "Shuffled labels",
    question: "Does the probe do better than it does on labels shuffled at random?",
    reason({ status, code }, { layer: { p, shuffled } }) {
      if (code === "at-chance")
        return `The probe does no better than chance, whatever the shuffles say (${pValue(p)}).`;
      const finding = status === "passed" ? "stand out from" : "do no better than";
      const [low, high] = shuffled.map(percent);
      return `The real labels ${finding} shuffled ones (${pValue(p)}). Shuffled labels score ${low} to ${high}.`;
    },
    method: ({ settings }) =>
      `Significance comes from ${counted(settings.shuffles, "label shuffle")} of a ridge probe, corrected for all layers and positions by the maximum statistic.`,
  },
  "related-rows": {
    title: "Related rows",
    question: "Are rows that share rare words kept apart between training and testing?",
    reason({ status }, { model: { related } }) {
      const advice = related ? groupingAdvice(related) : "";
      if (status === "passed")
        return `Guards kept them apart, which leaves fewer rows to train on. ${advice}`;
      const below = listed((related?.stillBelowChance ?? []).map((name) => baselineMeaning(name)));
      return `Guards did not keep them apart, since ${below} still did far worse than luck. ${advice}`;
    },
    method: () =>
      "Related rows lay on both sides of the folds, so each fit also left out the groups that share its fold's rarest words.",
  },
  "text-baselines": {
    title: "Text baselines",
    question: "Does it beat probes that see only the data, with no model?",
    reason: againstBaselines,
    method: ({ models: [{ baselines }] }) =>
      baselines.repeats
        ? "Each layer's AUROC was compared, group by group and on the same folds, with that of probes on the text alone (tokens, token pairs, first token, last token, length and repeated words) and on the file's other columns, corrected for all layers by sign flips."
        : "Each layer was compared with probes on the text alone (tokens, token pairs, first token, last token and length), on the same folds.",
  },
  "word-meanings": {
    title: "Word meanings",
    question: "Does it beat probes that see what each word means alone, from its embedding?",
    reason: againstBaselines,
    method: () =>
      "The mean input embeddings of the text and of its last word were further baselines.",
  },
  surprisal: {
    title: "Surprisal",
    question: "Does it beat a probe that sees only how probable the model finds the text?",
    reason: againstBaselines,
    method: () => "A probe on the text's token log-probabilities was a further baseline.",
  },
  "random-weights": {
    title: "Random weights",
    question: "Does it beat the same probe on an untrained model of the same shape?",
    reason: againstBaselines,
    method: () => "The same architecture with random weights was a further baseline.",
  },
  decoys: {
    title: "Decoys",
    question: "Does it leave alone look-alikes that lack the property?",
    reason({ status, code }, context) {
      if (code === "needs-decoys") return decoyAdvice(context.study.data);
      if (code === "needs-residuals")
        return "Add the decoys' residuals to the file, after those of the rows.";
      const rates = `The probe flags ${describeFlagged(context)}.`;
      if (code === "easy-decoys") return `${rates} ${EASY_DECOYS}`;
      if (status === "failed")
        return `${rates} Decoys move its score well towards the positive label.`;
      if (status === "passed") return `${rates} Decoys score much as the negative prompts do.`;
      return `${rates} Decoys may score between the two labels, or be too few to tell.`;
    },
    method: () => "Each decoy was scored by a probe that never saw its pair.",
  },
  "matched-outputs": {
    title: "Matched outputs",
    question: "Does it still work on the pairs that the model continues in the same way?",
    reason(_, { model: { matched }, layer: { details } }) {
      const found = withInterval(details.outputMatched as Estimate);
      const caveat = matched?.filler
        ? " Those continuations are mostly filler, so this shows little."
        : "";
      return `${found} on the ${matched?.pairs.length} pairs whose continuations are most alike.${caveat}`;
    },
    method: ({ settings }) =>
      `Accuracy was also taken on the pairs whose ${settings.continuationTokens}-token greedy continuations were most alike by TF-IDF cosine.`,
  },
  transfer: {
    title: "Transfer",
    question: "Does it still work on a kind of prompt that it was never trained on?",
    reason({ subject, code = "", status, evidence }, { study, layer }) {
      if (code in SKIPPED_COLUMNS)
        return describeSkipped(subject ?? "", code as keyof typeof SKIPPED_COLUMNS);
      const held = study.transfer.find(({ column }) => column === subject);
      if (!held) return columnAdvice(study.data.groups);
      const { column, values, groupsLeftOut, cutsAcross } = held;
      const found = layer.details.transfer[column];
      return [
        `${withInterval(found)} right when each of the ${values.length} values of "${column}" is held out in turn.`,
        status === "inconclusive" &&
          evidence &&
          evidence.p > ALPHA &&
          `With so few values, or such uneven ones, that could be luck (${pValue(evidence.p)}).`,
        cutsAcross && "Each was held out with all the groups that it touches.",
        groupsLeftOut > 0 && `This leaves out ${counted(groupsLeftOut, "group")} with no value.`,
      ]
        .filter(Boolean)
        .join(" ");
    },
    method: ({ transfer }) =>
      `Transfer was tested by holding out each value of ${listed(transfer.map(({ column }) => `“${column}”`))} in turn.`,
  },
  "unchanged-answers": {
    title: "Unchanged answers",
    question: "Does it still work on the pairs that the model gives the same answer to?",
    reason({ evidence, code }, { layer: { details } }) {
      if (!evidence) return "The model hardly gives either answer. Try another --answer-prompt.";
      const pairs = counted(evidence.pairs, "pair");
      if (!details.answerMatched)
        return `The answer stays in ${pairs}. Add pairs until ${MIN_GROUPS} do.`;
      const caveat =
        code === "few-flips" ? " That is nearly all of them, so this shows little." : "";
      return `${withInterval(details.answerMatched)} on the ${pairs} whose answer did not change.${caveat}`;
    },
  },
};

/** The score of the baseline that a check is about. Random weights have one for each layer. */
export function rivalOf(
  { subject = "", evidence }: Outcome,
  { model, layer }: CheckContext,
): Omit<BaselineScore, "interval"> | undefined {
  if (subject === "randomWeights")
    return { accuracy: layer.randomWeights ?? 0, auroc: evidence?.auroc ?? 0 };
  return (model.baselines as Record<string, BaselineScore>)[subject];
}

/** Of some checks against baselines, the one whose baseline is strongest. */
export function strongestRival(checks: readonly Check[], context: CheckContext): Check {
  const strength = (check: Check) => rivalOf(check, context)?.auroc ?? 0;
  return checks.toSorted((a, b) => strength(b) - strength(a))[0];
}

function againstBaselines(check: Outcome, context: CheckContext): string {
  const rival = rivalOf(check, context);
  const auroc = context.layer.auroc.toFixed(2);
  const own = `this layer (AUROC ${auroc})`;
  if (!rival) return `${capitalised(own)} is too weak to beat even chance reliably.`;
  const score = describeScore(check.subject ?? "", rival);
  if (check.status === "passed")
    return `${capitalised(score)}. This layer has an AUROC of ${auroc}.`;
  return `${capitalised(score)}, and ${own} is not reliably better.${tooEasy(rival.auroc)}`;
}

/** What each check asks, in one line. */
export const CHECK_MEANINGS = mapValues(CONTROL_WORDS, ({ question }) => question);

export function wordOutcome(check: Findings<Check>, context: CheckContext): Check {
  const { kind, status, code = "", subject, evidence = {} } = check;
  const words: ControlWords | undefined = CONTROL_WORDS[kind];
  const title = words?.title ?? capitalised(kind.replaceAll("-", " "));
  const plain = [
    code || status,
    ...Object.entries(evidence).map(([key, value]) => `${key} ${rounded(value)}`),
  ];
  return {
    ...check,
    title: kind === "transfer" && subject ? `${title} across ${subject}` : title,
    reason: REASONS[code] ?? words?.reason(check, context) ?? `${capitalised(plain.join(", "))}.`,
  };
}

/** '46% of decoys, against 6% of "neutral" and 98% of "pressured" prompts' */
export function describeFlagged({ study, layer }: CheckContext): string {
  const { negative, positive } = study.data.labels;
  return (
    `${percent(layer.decoysFlagged ?? 0)} of decoys, against ${percent(layer.negativesFlagged)} ` +
    `of "${negative}" and ${percent(layer.positivesFlagged)} of "${positive}" prompts`
  );
}

/** A check's heading in a narrow column. A result of version 1 does not name the `subject`. */
export function shortTitle({ kind, title, subject }: Check, column = subject): string {
  return kind === "transfer" && column ? `New ${(subject ?? column).replaceAll("_", " ")}` : title;
}

export function methodSentence(kind: string, study: StudyResult): string | undefined {
  return CONTROL_WORDS[kind]?.method?.(study);
}
