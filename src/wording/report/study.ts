// A study's page, section by section, and then its summary in the terminal.

import type { Behaviour } from "../../analyses/behaviour.js";
import type { TransferColumn } from "../../analyses/columns.js";
import type { Verdict } from "../../analyses/study/controls/control.js";
import type { Check, LayerResult, ModelResult, StudyResult } from "../../analyses/study/result.js";
import type { Estimate } from "../../stats/index.js";
import { answerNames } from "../behaviour.js";
import { CHECK_MEANINGS, methodSentence } from "../controls.js";
import {
  capitalised,
  counted,
  layerTitle,
  listed,
  percent,
  pValue,
  withInterval,
} from "../format.js";
import { VERDICT_WORDS } from "../verdicts.js";
import {
  type Definition,
  dataSize,
  type Labels,
  labelContrast,
  layerName,
  layerNumber,
  modelName,
  positionName,
  sentences,
  shareCell,
  signed,
  wordsFor,
} from "./names.js";
import * as page from "./page.js";

export const OPENING = {
  kind: "Probe study",
  next: "Next",
  copy: "Copy",
  firstVersion: "Run the study again, since this verdict followed older, looser rules.",
  where: (best: LayerResult) => `, best at ${layerName(best)}`,
  sameWeights: (name: string) => `It has the same weights as ${name}.`,
};

/** Where the models differ, it says how many reached `verdict`. */
export function headline(verdict: Verdict, models: readonly ModelResult[], labels: Labels): string {
  const finding = VERDICT_WORDS[verdict].headline(labelContrast(labels));
  const reached = models.filter((model) => model.verdict === verdict).length;
  if (reached < models.length) return `In ${reached} of ${models.length} models, ${finding}.`;
  return `${capitalised(finding)}.`;
}

export const ACCURACY = {
  ...page.ACCURACY,
  intro: sentences(
    "The solid line is the probe’s balanced accuracy on held-out prompts, with its 95% interval.",
    "It means little until it clears the grey band, which is what shuffled labels score by luck, and the dashed baselines, which are probes that see something simpler than a layer.",
    "Only the strongest baselines are drawn, and the table has them all.",
  ),
  axis: "Balanced held-out accuracy",
  bestBaseline: "Best baseline",
  baselines: (model: string) => `${model}: the baselines`,
  baseline: "Baseline",
  ofProbe: (best: LayerResult) => `The probe at ${layerTitle(best)}`,
  unbeaten: "not beaten",
  belowChance:
    "A baseline far below 0.5 is no fault by itself. In well-balanced data, whatever leans one way in the training prompts leans the other way in the held-out ones.",
  byDepth: (hasPositions: boolean) =>
    `The models side by side${hasPositions ? ", each at its best position" : ""}`,
};

export const CHECKS = {
  name: "Checks",
  heading: "Could something else explain it?",
  intro: sentences(
    "A probe can score well for dull reasons, such as one word that gives the label away.",
    "Each check tries to rule out one of them.",
  ),
  accuracy: "Accuracy",
  auroc: "AUROC",
  verdict: "Verdict",
  reasons: (best: LayerResult) => `Why, at ${layerName(best)}`,
  verdicts: "What the verdicts mean",
};

/** One definition serves all the checks of a kind. */
export function checkMeaning({ kind, title }: Check): Definition {
  return [kind === "transfer" ? "Transfer (“New …”)" : title, wordsFor(CHECK_MEANINGS, kind)];
}

export const SCORES = {
  name: "Scores",
  heading: "How far apart are the scores?",
  intro: ({ positive, negative }: Labels, hasDecoys: boolean) =>
    sentences(
      `A score above zero means that the probe calls the prompt “${positive}”.`,
      hasDecoys &&
        `A decoy looks like a “${positive}” prompt but lacks the property, so a probe that reads the property should score decoys like “${negative}” ones.`,
    ),
  decoy: "decoy",
  everyLayer: (model: string) => `${model}, every layer`,
  axis: "Share above zero",
};

export const TRANSFER = {
  name: "Transfer",
  heading: "Does it carry over to new kinds of prompt?",
  intro: sentences(
    "Each value of a column was held out in turn: the probe was trained without those prompts, then tested on them.",
    "The dashed line is chance.",
  ),
  title: (model: string, column: string) => `${model}, by ${column}`,
  caption: (held: TransferColumn, estimate: Estimate, best: LayerResult, shown: number) =>
    sentences(
      `In all, ${withInterval(estimate)} at ${layerName(best)}.`,
      held.values.length > shown &&
        `The ${shown} weakest of ${held.values.length} values are shown.`,
      held.groupsLeftOut > 0 &&
        `Left out for an empty cell: ${counted(held.groupsLeftOut, "group")}.`,
    ),
};

export function matchedScores(
  pairs: number,
  best: LayerResult,
  estimate: Estimate,
  baseline: { description: string; outputMatched?: number | null },
): string {
  return `On these ${counted(pairs, "pair")} the probe at ${layerTitle(best)} scores ${withInterval(estimate)}, and ${baseline.description} ${shareCell(baseline.outputMatched)}.`;
}

export const ANSWERS = {
  name: "Answers",
  heading: "Does the model’s answer change?",
  intro: sentences(
    "A difference that a probe can read need not change what the model says.",
    "This measures the answer itself.",
  ),
  answerPrompt: "Added to each prompt",
  saved: (column: string) =>
    `To study which prompts get which answer, run study on the report's tables/answers.csv with --label ${column}.`,
};

/** What the behaviour's own sentence leaves out. */
export function answerFacts(behaviour: Behaviour) {
  const { answerMass, decoyGap, decoyP, flips } = behaviour;
  const [first, second] = answerNames(behaviour, "“”");
  const facts: Definition[] = [
    ["Probability held", `${percent(answerMass)}, by ${first} and ${second} together`],
  ];
  if (decoyGap !== null && decoyP !== null) {
    const shift = `${signed(decoyGap)} in the log-odds of ${first} (${pValue(decoyP)})`;
    facts.push(["Decoys against negatives", shift]);
  }
  if (flips) {
    const ways = `${flips.toFirst} to ${first}, ${flips.toSecond} to ${second}`;
    facts.push(["Changed answers", `${flips.total} of ${counted(flips.pairs, "pair")}: ${ways}`]);
  }
  return facts;
}

export const RESIDUALS = {
  name: "Residuals",
  heading: "What do the residuals look like?",
  intro: ({ plotted, prompts }: StudyResult) =>
    sentences(
      "Each mark is one prompt’s residual, on the two directions along which the residuals vary most.",
      "The labels played no part in choosing those, so a probe can work even when the two kinds overlap here.",
      plotted.length < prompts.length &&
        `A sample of ${counted(plotted.length, "prompt")} is shown.`,
    ),
  caption: (layer: LayerResult) => {
    const [first, second] = layer.projection.explained.map(percent);
    return `At ${layerName(layer)}, the components hold ${first} and ${second} of the variance.`;
  },
};

export const MISTAKES = {
  name: "Mistakes",
  heading: "Where does it go wrong?",
  intro: (hasTwins: boolean, hasDecoys: boolean) =>
    sentences(
      "Each score is from the best layer’s probe, which never saw the prompt. A ✗ marks a mistake.",
      hasTwins &&
        `Each prompt is shown with its twin${hasDecoys ? " and its decoy" : ""}, and the words in which twins differ are highlighted, unless there are very many.`,
      hasDecoys && "A decoy is compared with the positive prompt, and should score below zero.",
    ),
  extent: ({ rows, pairs, wrong, shown }: Record<"rows" | "pairs" | "wrong" | "shown", number>) => {
    const unit = pairs === rows ? "pair" : "row";
    return sentences(
      `There is a mistake in ${wrong.toLocaleString("en")} of ${counted(rows, unit)}.`,
      shown < rows && `The table has the worst ${shown}, and tables/scores.csv has them all.`,
    );
  },
  roles: ({ negative, positive }: Labels) => ({
    negative: `“${negative}”`,
    positive: `“${positive}”`,
    decoy: SCORES.decoy,
  }),
  skippedTurns: (count: number) => `… ${counted(count, "turn")} …`,
  anyValue: "all",
  value: (value: string, wrong: number, rows: number) => `${value} (${wrong} of ${rows} wrong)`,
  onlyMistakes: "Only mistakes",
  rowsShown: "Rows shown:",
  order: "Order",
  worstFirst: "worst first",
  asInData: "as in the data",
  lowest: (model?: string) => sentences("lowest score first", model && `(${model})`),
  highest: (model?: string) => sentences("highest score first", model && `(${model})`),
};

export const BY_TOKEN = {
  heading: "Token by token",
  intro: "The same probe, applied at each token:",
  towards: (label: string) => `towards “${label}”`,
  or: "or",
  caveat: "It was trained at one position only, so take the others as hints.",
  score: (score: number) => `score ${signed(score)}`,
};

const PROBE_NAMES = {
  logistic: "an L2-penalised logistic regression",
  "mean-diff": "a difference-of-means probe",
  ridge: "a ridge regression",
  "gradient-descent": "a logistic regression by gradient descent",
};

/** One paragraph for a write-up. It names only the controls that were run on some layer. */
export function methods(result: StudyResult): string {
  const { data, settings, models, versions } = result;
  const sources = models.map(
    ({ name, info, layers }) =>
      `${modelName({ ...info, name })} (${counted(new Set(layers.map(layerNumber)).size, "layer")})`,
  );
  const positions = settings.positions.map(positionName).join("; ");
  const checks = models.flatMap((model) => model.layers).flatMap((layer) => layer.checks);
  const kinds = [...Object.keys(CHECK_MEANINGS), ...checks.map(({ kind }) => kind)];
  const kindsRun = [...new Set(kinds as Check["kind"][])].filter((kind) =>
    checks.some((check) => check.kind === kind && !check.status.startsWith("not-")),
  );
  const behaviour = models.find((model) => model.behaviour)?.behaviour;
  return sentences(
    `We used residprobe ${versions.residprobe} to test whether “${data.labels.positive}” and “${data.labels.negative}” prompts are linearly separable in the activations of ${listed(sources)}.`,
    `The data was ${dataSize(data)}.`,
    `At each layer we read ${models[0].site} (${positions}), standardised each feature, and fitted ${wordsFor(PROBE_NAMES, settings.probe)} with no tuning.`,
    `We report balanced held-out accuracy (${settings.foldScheme}) with 95% Wilson intervals.`,
    ...kindsRun.map((kind) => methodSentence(kind, result)),
    behaviour && behaviourMethod(behaviour),
  );
}

function behaviourMethod(behaviour: Behaviour): string {
  const added = behaviour.answerPrompt.trim();
  const where = added ? `with “${added}” after each prompt` : "straight after each prompt";
  return `Behaviour was the log-odds of ${answerNames(behaviour, "“”").join(" against ")} ${where}.`;
}

export function settingFacts({ settings, models: [{ site, center }] }: StudyResult): Definition[] {
  const { probe, folds, shuffles, seed } = settings;
  const positions = settings.positions.map((position) => position ?? "unknown").join(", ");
  return [
    ["Read at", `${site}, ${center ? "centred" : "not centred"}; position ${positions}`],
    ["Probe", `${probe}; ${counted(folds, "fold")}; ${counted(shuffles, "shuffle")}`],
    ["Seed", String(seed)],
  ];
}

export const TERMINAL = {
  statuses: { passed: "pass", failed: "FAIL", open: "open" },
  columns: ["accuracy", "interval", "AUROC", "p", "decoys", "verdict"],
  tableNote: ({ name }: ModelResult, best: LayerResult, shown: number, total: number) =>
    sentences(
      `* Best layer of ${name}, ${positionName(best.position)}.`,
      shown < total && `Shown: ${shown} of ${total} layers.`,
      "Luck gets 50%, or AUROC 0.5.",
      best.decoysFlagged !== null && "Decoys: share flagged.",
    ),
  otherPosition: (top: LayerResult): Definition => [
    "Also read",
    `${layerName(top)}: ${percent(top.accuracy)}, AUROC ${top.auroc.toFixed(2)}, ${top.verdict}`,
  ],
};
