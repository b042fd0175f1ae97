import { listed, percent, uncapitalised, withInterval } from "../../wording/format.js";
import { VERDICT_MEANINGS } from "../../wording/verdicts.js";
import type { Design } from "../design.js";
import { describeRates } from "./controls/decoys.js";
import type { Check, CheckKind, LayerResult, Metrics, Verdict } from "./result.js";

type Judgement = Pick<LayerResult, "checks" | "verdict" | "sentence">;

/** The first verdict that applies, with its sentence. */
export function judge(design: Design, figures: Metrics, checks: Check[]): Judgement {
  if (design.tooFew) {
    const sentence = `${VERDICT_MEANINGS["too-few"]} ${design.tooFew}`;
    return { checks: checks.map(withheld), verdict: "too-few", sentence };
  }
  const give = (verdict: Verdict, sentence: string) => ({ checks, verdict, sentence });
  const failed = (...kinds: CheckKind[]) =>
    checks.find(({ kind, status }) => status === "failed" && kinds.includes(kind));
  const accuracy = withInterval(figures);

  if (failed("shuffled-labels")) {
    const top = percent(figures.interval[1]);
    return give("no-signal", `No reliable signal. Accuracy could still be as high as ${top}.`);
  }
  if (failed("decoys")) {
    return give(
      "fooled-by-decoys",
      `Tells the prompts apart, at ${accuracy}, but reacts to look-alikes too: it flags ` +
        `${describeRates(design, figures)}.`,
    );
  }
  const unbeaten = failed("text-baselines", "random-weights");
  if (unbeaten) {
    return give(
      "not-above-baselines",
      `Tells the prompts apart, at ${accuracy}, but no better than a baseline. ` +
        `${unbeaten.reason} This data cannot show more.`,
    );
  }
  const open = checks.filter(isOpen).map(nameWithStatus);
  if (open.length > 0) {
    return give(
      "incomplete",
      `Beats the baselines, at ${accuracy}. Not yet shown: ${listed(open)}.`,
    );
  }
  return give(
    "supported",
    `Linearly readable here, at ${accuracy}, and not explained by the alternatives tested.`,
  );
}

/** The test on unchanged answers is an extra, so it stands in the way only once it has run. */
function isOpen({ kind, status }: Check): boolean {
  if (status === "not-run") return kind !== "unchanged-answers";
  return status === "failed" || status === "inconclusive";
}

function nameWithStatus({ title, status }: Check): string {
  return `${uncapitalised(title)} (${status.replace("-", " ")})`;
}

function withheld(check: Check): Check {
  if (check.status === "not-run" || check.status === "not-applicable") return check;
  return { ...check, status: "inconclusive", reason: VERDICT_MEANINGS["too-few"] };
}

/** The index of the most accurate layer among those with the strongest verdict. */
export function bestLayer(layers: readonly LayerResult[]): number {
  const order = Object.keys(VERDICT_MEANINGS);
  const strength = (index: number) => order.indexOf(layers[index].verdict);
  return [...layers.keys()].sort(
    (a, b) => strength(b) - strength(a) || layers[b].accuracy - layers[a].accuracy,
  )[0];
}
