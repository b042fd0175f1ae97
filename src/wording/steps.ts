// What a study establishes, as steps from the weakest claim to the strongest.

import type { CheckStatus } from "../analyses/study/controls/control.js";
import { verdictAllowedBy } from "../analyses/study/controls/index.js";
import type { Check, VerdictStep } from "../analyses/study/result.js";
import { describeScore } from "./baselines.js";
import type { CheckContext } from "./controls.js";
import { rivalOf, strongestRival } from "./controls.js";
import { percent, place, pValue, withInterval } from "./format.js";

const STEPS: { name: string; kinds: readonly string[] }[] = [
  { name: "Readable", kinds: ["shuffled-labels"] },
  { name: "Beyond the wording", kinds: ["related-rows", "text-baselines"] },
  { name: "Beyond word meanings", kinds: ["word-meanings"] },
  { name: "Beyond surprisal and an untrained model", kinds: ["surprisal", "random-weights"] },
  { name: "Not fooled by look-alikes", kinds: ["decoys"] },
  { name: "Holds on unseen kinds", kinds: ["transfer"] },
];

const OPEN: Record<string, string> = {
  "too-few": "too few examples",
  "not-needed": "not run, since an earlier check failed",
  "needs-model": "needs the model",
  "needs-decoys": "the data has no decoys",
  "needs-residuals": "the file has no decoys",
  "easy-decoys": "the decoys are too easy",
  "needs-column": "the data has no column to hold out",
};

/** A control that belongs to no step gets one of its own, if it stands in the way. */
export function wordSteps(checks: readonly Check[], context: CheckContext): VerdictStep[] {
  const isMet = (check: Check) => verdictAllowedBy(check, checks) === "supported";
  const isReadable = context.layer.verdict !== "no-signal";
  const others = checks.filter(
    (check) => !isMet(check) && !STEPS.some(({ kinds }) => kinds.includes(check.kind)),
  );
  const steps = [...STEPS, ...others.map(({ title, kind }) => ({ name: title, kinds: [kind] }))];
  return steps.map(({ name, kinds }, index): VerdictStep => {
    if (index > 0 && !isReadable)
      return { name, status: "open", sentence: "there is no signal to test" };
    const own = checks.filter(({ kind }) => kinds.includes(kind));
    const having = (status: CheckStatus) => own.filter((check) => check.status === status);
    if (having("failed").length > 0) {
      return {
        name,
        status: "failed",
        sentence: finding(strongestRival(having("failed"), context), context),
      };
    }
    const open = own.find((check) => !isMet(check));
    if (open)
      return {
        name,
        status: "open",
        sentence: OPEN[open.code ?? ""] ?? `inconclusive: ${finding(open, context)}`,
      };
    return {
      name,
      status: "passed",
      sentence: finding(strongestRival(having("passed"), context), context),
    };
  });
}

function finding(check: Check, context: CheckContext): string {
  const { layer } = context;
  const rival = rivalOf(check, context);
  switch (check.kind) {
    case "shuffled-labels":
      return `${withInterval(layer)} right at ${place(layer)} (AUROC ${layer.auroc.toFixed(2)}), ${pValue(layer.p)}`;
    case "related-rows":
      return "related rows lie on both sides of the folds";
    case "decoys":
      return `it flags ${percent(layer.decoysFlagged ?? 0)} of decoys and ${percent(layer.negativesFlagged)} of "${context.study.data.labels.negative}" prompts`;
    case "transfer":
      return `${percent(layer.transfer[check.subject ?? ""])} on unseen values of ${check.subject}`;
    default:
      if (check.subject === "chance") return "not reliably above chance from group to group";
      return rival ? describeScore(check.subject ?? "", rival) : check.reason;
  }
}
