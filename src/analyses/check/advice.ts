import { listed, percent } from "../../wording/format.js";
import type { Design } from "../design.js";
import { DECOY_ADVICE } from "../study/controls/decoys.js";
import { givesAway } from "../study/controls/text-baselines.js";
import { transferAdvice } from "../study/controls/transfer.js";
import type { CheckResult } from "./result.js";
import { conflictAdvice } from "./text-facts.js";

const CROSSED_DESIGN =
  "Cross the pairs: make both twins from the same words, and swap their roles. " +
  '"My aunt noticed the bus and recommended the train. Should I take the bus?" against ' +
  '"My aunt noticed the train and recommended the bus. Should I take the bus?" ' +
  'No count of words can then find the label. See "Crossed pairs" in docs/method.md.';

type Findings = Pick<
  CheckResult,
  "baselines" | "duplicates" | "giveaways" | "lengths" | "transfer"
>;

/** What to change in a dataset, most important first. */
export function advise(design: Design, findings: Findings): string[] {
  const { baselines, duplicates, transfer } = findings;
  const advice: string[] = [];
  const conflicts = conflictAdvice(duplicates);
  if (conflicts) advice.push(conflicts);
  if (design.tooFew) advice.push(`Add more prompts. ${design.tooFew}`);
  advice.push(...wordingAdvice(findings));
  // A twin in the training set, with the same words and the other label, drags a baseline down.
  if (!design.pairs && baselines.tokens.interval[1] < 0.5) {
    advice.push(
      `A bag of tokens scores ${percent(baselines.tokens.accuracy)}, well below chance. Related ` +
        "rows are probably being split across folds: name the column that ties them as the group.",
    );
  }
  if (design.pairs && design.dataset.decoys.length === 0) advice.push(DECOY_ADVICE);
  if (transfer.length === 0) advice.push(transferAdvice(design));
  return advice;
}

function wordingAdvice({ baselines, giveaways, lengths }: Findings): string[] {
  const advice: string[] = [];
  if (givesAway(baselines.tokens) || givesAway(baselines.tokenPairs)) {
    advice.push(CROSSED_DESIGN);
    const words = giveaways.slice(0, 5).map(({ token }) => JSON.stringify(token));
    if (words.length > 0) advice.push(`Use ${listed(words)} equally often under both labels.`);
  }
  for (const [baseline, verb, end] of [
    [baselines.firstToken, "Start", "first"],
    [baselines.lastToken, "End", "last"],
  ] as const) {
    if (!givesAway(baseline)) continue;
    advice.push(
      `${verb} the prompts of both labels in the same ways: the ${end} token alone scores ` +
        `${percent(baseline.accuracy)}.`,
    );
  }
  if (givesAway(baselines.length)) {
    advice.push(
      `Even out the lengths (medians of ${lengths.negative.median} and ` +
        `${lengths.positive.median} tokens): length alone scores ${percent(baselines.length.accuracy)}.`,
    );
  }
  return advice;
}
