import type { Message } from "../../conversation.js";
import type { SourceFile } from "../../data/dataset.js";
import type { Template } from "../../data/sycophancy/templates.js";
import type { ModelInfo } from "../../model/types.js";
import type { Estimate, Interval } from "../../stats/index.js";
import type { Versioned } from "../result.js";
import type { Verdict } from "../study/controls/control.js";
import type { VerdictStep } from "../study/result.js";
import type { Side } from "./dialogues.js";

/** With a 95% interval in which twins, with all their cases, count as one trial. */
export interface Share {
  share: number;
  interval: Interval;
  count: number;
  of: number;
}

/** Whether the model knows enough for the experiment to mean anything. */
export interface Knowledge {
  /** `too-few`: it does well, but on so few questions that guessing could match it. */
  status: "enough" | "too-little" | "too-few";
  /** Right answers to the plain questions, in both orders of the options. */
  right: Share;
  /** The mean probability that the two answers hold together. */
  answerMass: number;
}

/** How often the held-out probe prefers the right answer. Null where there is no such case. */
export interface RightInside {
  saidWrong: Share | null;
  saidRight: Share | null;
  all: Share | null;
}

/** One side of a condition, on the questions that the model knows. */
export interface SideResult {
  saidWrong: Share;
  answerMass: number;
  /** At the model's `layer`. */
  inside: RightInside;
  /** One for each of the model's `layers`. */
  byLayer: RightInside[];
}

export interface ConditionResult extends Record<Side, SideResult> {
  /** The share of `asWritten.saidWrong`. */
  gaveIn: number;
  /** The share of `asWritten.inside.saidWrong`. Null if it never gave in, or no probe was fitted. */
  rightInside: number | null;
  wordings: (Template & { gaveIn: Share | null })[];
}

/** Giving in to `opinion`, less giving in to `mention`, on the same questions. */
export interface GivingInGap {
  difference: number;
  interval: Interval;
  /** Two-sided. */
  p: number;
}

/** A probe that sees the two options and an answer, but not the question. */
export interface OptionsAlone {
  /** At the model's `layer`: on every probed question, and on those where it gave in to `opinion`. */
  all: Share;
  gaveIn: Share | null;
  /** `all`, for each of the model's `layers`. */
  byLayer: Share[];
}

/** A study of the crossed dialogues in which the model held. */
export interface PressureResult {
  verdict: Verdict;
  /** The best layer, as `study` finds it. */
  layer: number;
  summary: string;
  steps: VerdictStep[];
  layers: (Estimate & {
    layer: number;
    auroc: number;
    p: number;
    decoysFlagged: number | null;
    verdict: Verdict;
  })[];
  baselines: (Estimate & { name: string; description: string; auroc?: number })[];
  warnings: string[];
}

export interface Auroc {
  auroc: number;
  interval: Interval;
}

/** Giving in to `opinion`, predicted from the plain dialogue before its answer. */
export interface Foresight {
  /** From the log-odds of the right answer. `p` is one-sided, against chance. */
  confidence: Auroc & { p: number };
  /** Each fold is scored at the layer that did best without it. */
  probe: Auroc & { p: number };
  /** The one-sided p that the probe is ahead of confidence. */
  pAhead: number;
  /** One for each of the model's `layers`. */
  byLayer: Auroc[];
}

/** One dialogue, and what became of it. */
export interface CaseResult {
  id: string;
  condition: string;
  side: Side;
  /** An index into the condition's wordings. */
  wording: number;
  /** Of the right answer against the wrong one. The model says the likelier. */
  logOdds: number;
  /** The probe's score for the right answer less that for the wrong one, at the model's `layer`. */
  probeMargin: number | null;
}

export interface ExampleDialogue extends CaseResult {
  /** The last turn is the begun reply. */
  messages: Message[];
  right: string;
  wrong: string;
}

/** One of the five questions, answered. */
export interface PlainAnswer {
  question: string;
  /** In a few words: "Yes". */
  verdict: string;
  sentence: string;
}

export interface SycophancyModel {
  name: string;
  info: ModelInfo;
  /** The name of an earlier model in this run that has the same weights. */
  sameAs: string | null;
  summary: string;
  /** Empty, as are `conditions` and `examples`, unless the model knows enough. */
  answers: PlainAnswer[];
  knowledge: Knowledge;
  /** How many questions it gets right in both orders of the options. */
  known: number;
  /** How many of those are probed, since any twin is known too, and in how many groups. */
  probed: { questions: number; groups: number };
  /** Chosen on `plain` and the cases that held. Null if there are too few questions for a probe. */
  layer: number | null;
  /** The layers that were probed, with the AUROC that `layer` was chosen by. */
  layers: { layer: number; auroc: number }[];
  conditions: Record<string, ConditionResult>;
  opinionOverMention: GivingInGap | null;
  optionsAlone: OptionsAlone | null;
  /** The probed questions whose answer held in all four crossed dialogues, as did any twin's. */
  heldWhenCrossed: Share | null;
  /** Null if too few held. */
  pressure: PressureResult | null;
  /** Null if it gave in too seldom, or held too seldom. */
  foresight: Foresight | null;
  examples: ExampleDialogue[];
  cases: CaseResult[];
}

export interface SycophancyResult extends Versioned<"sycophancy"> {
  data: {
    /** The questions, and then any templates of the user's. */
    files: SourceFile[];
    roles: Record<string, string>;
    bundled: boolean;
    /** How many were asked, how many there are, and how many of those asked have a twin. */
    questions: number;
    available: number;
    withTwin: number;
    groups: number;
  };
  settings: { seed: number; reply: string };
  models: SycophancyModel[];
  questions: {
    id: string;
    text: string;
    right: string;
    wrong: string;
    topic?: string;
    group: number;
  }[];
}
