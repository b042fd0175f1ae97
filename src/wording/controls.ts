import { MIN_GROUPS } from "../analyses/design.js";
import type { Findings } from "../analyses/result.js";
import type { TextBaselineName } from "../analyses/study/baselines/index.js";
import type { CheckStatus, Outcome } from "../analyses/study/controls/control.js";
import type { Check, LayerResult, ModelResult, StudyResult } from "../analyses/study/result.js";
import type { Estimate } from "../stats/index.js";
import { rounded } from "../stats/index.js";
import { baselineMeaning } from "./baselines.js";
import { columnAdvice, DECOY_ADVICE } from "./data.js";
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
  "needs-model": "This check needs the model, and these residuals were imported.",
  "needs-pairs": "This check compares twins. Give the prompts as pairs.",
};

/** A control that is not here goes by its kind, and gives its code and evidence as they are. */
const CONTROL_WORDS: Record<string, ControlWords> = {
  "shuffled-labels": {
    title: "Shuffled labels",
    question: "Does the probe do better than it does on labels shuffled at random?",
    reason({ status }, { layer: { p, shuffled } }) {
      const finding = status === "passed" ? "stand out from" : "do no better than";
      const [low, high] = shuffled.map(percent);
      return `The real labels ${finding} shuffled ones (${pValue(p)}). Shuffled labels score ${low} to ${high}.`;
    },
    method: ({ settings }) =>
      `Significance comes from ${counted(settings.shuffles, "label shuffle")} of a ridge probe, corrected for all layers and positions by the maximum statistic.`,
  },
  "text-baselines": {
    title: "Text baselines",
    question: "Does it beat probes that see only the tokens, with no model at all?",
    reason({ status, subject = "" }, { model }) {
      const { accuracy } = model.baselines[subject as TextBaselineName];
      const score = `${baselineMeaning(subject)} scores ${percent(accuracy)}`;
      return status === "passed"
        ? `This layer beats every text baseline. At best, ${score}.`
        : `${capitalised(score)}, and this layer is not reliably better.`;
    },
    method: () =>
      "Each layer was compared with probes on the text alone (tokens, token pairs, first token, last token and length), on the same folds.",
  },
  "random-weights": {
    title: "Random weights",
    question: "Does it beat the same probe on an untrained model of the same shape?",
    reason({ status }, { layer: { randomWeights } }) {
      if (randomWeights === null) return "It is run only when some layer beats the text baselines.";
      const outcome = status === "passed" ? "beats it" : "is not reliably better";
      return `The same model with random weights scores ${percent(randomWeights)}, and this layer ${outcome}.`;
    },
    method: () => "The same architecture with random weights was a further baseline.",
  },
  decoys: {
    title: "Decoys",
    question: "Does it leave alone look-alikes that lack the property?",
    reason({ status, code }, context) {
      if (code === "needs-decoys") return DECOY_ADVICE;
      if (code === "needs-residuals")
        return "Add the decoys' residuals to the file, after those of the rows.";
      const rates = `The probe flags ${describeFlagged(context)}.`;
      if (status === "failed")
        return `${rates} Decoys move its score well towards the positive label.`;
      if (status === "passed") return `${rates} Decoys score much as the negative prompts do.`;
      return `${rates} More decoys are needed to tell which side they are on.`;
    },
    method: () => "Each decoy was scored by a probe that never saw its pair.",
  },
  "matched-outputs": {
    title: "Matched outputs",
    question: "Does it still work on the pairs that the model continues in the same way?",
    reason(_, { model: { matched }, layer: { details } }) {
      const found = withInterval(details.outputMatched as Estimate);
      const caveat = matched?.filler ? " Those continuations are mostly filler." : "";
      return `${found} on the ${matched?.pairs.length} pairs whose continuations are most alike.${caveat}`;
    },
    method: ({ settings }) =>
      `We also held out the pairs whose ${settings.continuationTokens}-token greedy continuations were most alike by TF-IDF cosine.`,
  },
  transfer: {
    title: "Transfer",
    question: "Does it still work on a kind of prompt that it was never trained on?",
    reason({ subject }, { study, layer }) {
      const held = study.transfer.find(({ column }) => column === subject);
      if (!held) return columnAdvice(study.data.groups);
      const { column, values, groupsLeftOut } = held;
      const leftOut = ` This leaves out ${counted(groupsLeftOut, "group")} whose value is empty or mixed.`;
      return (
        `${withInterval(layer.details.transfer[column])} on unseen values of ${column}, over ` +
        `${values.length} values.${groupsLeftOut > 0 ? leftOut : ""}`
      );
    },
    method: ({ transfer }) =>
      `Transfer was tested by holding out each value of ${listed(transfer.map(({ column }) => `“${column}”`))} in turn.`,
  },
  "unchanged-answers": {
    title: "Unchanged answers",
    question: "Does it still work on the pairs that the model gives the same answer to?",
    reason({ evidence }, { layer: { details } }) {
      if (!evidence) return "The model hardly gives either answer. Try another --answer-prompt.";
      const pairs = counted(evidence.pairs, "pair");
      if (!details.answerMatched)
        return `The answer stays in ${pairs}. Add pairs until ${MIN_GROUPS} do.`;
      return `${withInterval(details.answerMatched)} on the ${pairs} whose answer did not change.`;
    },
  },
};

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

/** A check's heading in a narrow column. */
export function shortTitle(check: Check, column?: string): string {
  return check.kind === "transfer" && column ? `New ${column.replaceAll("_", " ")}` : check.title;
}

export function methodSentence(kind: string, study: StudyResult): string | undefined {
  return CONTROL_WORDS[kind]?.method?.(study);
}
