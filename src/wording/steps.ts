// What a study establishes, as steps from the weakest claim to the strongest.

import { TOO_EASY } from "../analyses/study/baselines/index.js";
import { verdictAllowedBy } from "../analyses/study/controls/index.js";
import type { Check, ModelResult, StudyResult, VerdictStep } from "../analyses/study/result.js";
import { baselineMeaning } from "./baselines.js";
import type { CheckContext } from "./controls.js";
import { rivalOf, strongestRival } from "./controls.js";
import { describeFixing } from "./data.js";
import { percent, pValue, withInterval } from "./format.js";

const STEPS: { name: string; kinds: readonly string[] }[] = [
  { name: "Readable", kinds: ["shuffled-labels"] },
  { name: "Beyond the wording", kinds: ["related-rows", "text-baselines"] },
  { name: "Beyond word meanings", kinds: ["word-meanings"] },
  { name: "Beyond surprisal and random weights", kinds: ["surprisal", "random-weights"] },
  { name: "Not fooled by look-alikes", kinds: ["decoys"] },
  { name: "Holds on unseen kinds", kinds: ["transfer"] },
];

const OPEN: Record<string, string> = {
  "not-needed": "skipped, as another step failed",
  "needs-model": "not tested, as it needs the model",
  "needs-decoys": "not tested, as the data has no decoys",
  "needs-residuals": "not tested, as the residuals have no decoys",
  "needs-column": "not tested, as no column names kinds of prompt",
  "easy-decoys": "inconclusive, as the decoys are too easy",
};

export function belongsToStep({ kind }: Check): boolean {
  return STEPS.some(({ kinds }) => kinds.includes(kind));
}

/** A control that belongs to no step gets one of its own, if it stands in the way. */
export function wordSteps(checks: readonly Check[], context: CheckContext): VerdictStep[] {
  const { verdict } = context.layer;
  const isMet = (check: Check) => verdictAllowedBy(check, checks) === "supported";
  const others = checks.filter((check) => !isMet(check) && !belongsToStep(check));
  const steps = [...STEPS, ...others.map(({ title, kind }) => ({ name: title, kinds: [kind] }))];
  return steps.map(({ name, kinds }, index): VerdictStep => {
    const open = (sentence: string): VerdictStep => ({ name, status: "open", sentence });
    if (verdict === "too-few") return open("too few examples");
    if (verdict === "no-signal" && index > 0) return open("no signal to test");
    const own = checks.filter(({ kind }) => kinds.includes(kind));
    const unmet = own.find((check) => !isMet(check));
    const status = own.some((check) => check.status === "failed") ? "failed" : "passed";
    if (unmet && status !== "failed") {
      return open(OPEN[unmet.code ?? ""] ?? `inconclusive, with ${finding([unmet], context)}`);
    }
    const decisive = own.filter((check) => check.status === status);
    return { name, status, sentence: finding(decisive, context) };
  });
}

/** What some checks of one step, all with the same status, found. */
function finding(checks: readonly Check[], context: CheckContext): string {
  const { study, layer } = context;
  const check = strongestRival(checks, context);
  const hasFailed = check.status === "failed";
  switch (check.kind) {
    case "shuffled-labels": {
      const right = `a probe gets ${withInterval(layer)} right`;
      if (hasFailed) return `${right}, which luck can match`;
      return `${right}, AUROC ${layer.auroc.toFixed(2)}, ${pValue(layer.p)}`;
    }
    case "related-rows":
      return "related rows are split between training and testing";
    case "decoys":
      return `${percent(layer.decoysFlagged ?? 0)} of decoys flagged, and ${percent(layer.negativesFlagged)} of "${study.data.labels.negative}" prompts`;
    case "transfer": {
      const least = percent(Math.min(...checks.map(({ subject = "" }) => layer.transfer[subject])));
      if (checks.length === 1) return `${least} right on unseen values of "${check.subject}"`;
      const tried = Object.keys(layer.transfer).length;
      const some = checks.length < tried ? `${checks.length} of ` : "";
      return `${least} or more on ${some}${tried} held-out columns`;
    }
    case "matched-outputs":
      return `${percent(layer.outputMatched ?? 0)} right where the model continues both twins alike`;
    case "unchanged-answers":
      return `${percent(layer.answerMatched ?? 0)} right where the model's answer stays the same`;
  }
  if (check.subject === "chance") return "too weak to beat even chance reliably";
  const rival = rivalOf(check, context);
  if (!rival) return check.reason;
  const [name, auroc] = [
    baselineMeaning(check.subject ?? "", rival.column),
    rival.auroc.toFixed(2),
  ];
  const isLevel = Number(auroc) >= Number(layer.auroc.toFixed(2));
  if (!hasFailed) return `${name} gets ${isLevel ? "" : "only "}AUROC ${auroc}`;
  return `${name} ${isLevel ? "does as well" : "comes too close"} (AUROC ${auroc})`;
}

/** What must be read together with the models' verdicts. */
export function verdictNotes({ version, models, fixesLabel = [] }: StudyResult): string[] {
  const isTooEasy = ({ verdict, baselines }: ModelResult) =>
    verdict !== "too-few" && Object.values(baselines).some((one) => (one?.auroc ?? 0) >= TOO_EASY);
  return [
    fixesLabel.length > 0 && describeFixing(fixesLabel),
    models.some(({ guarded }) => guarded) && "Guards were used to keep related rows apart.",
    version > 1 &&
      models.some(isTooEasy) &&
      "A baseline is almost perfect, so this data is too easy to show more.",
  ].filter((note) => note !== false);
}
