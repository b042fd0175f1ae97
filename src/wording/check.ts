import type { CheckResult, Problem } from "../analyses/check/result.js";
import type { Findings, Worded } from "../analyses/result.js";
import type { BaselineScore } from "../analyses/study/baselines/index.js";
import { baselineMeaning, wordBaselines } from "./baselines.js";
import {
  CROSS_COMMAND,
  CROSSING_ADVICE,
  columnAdvice,
  columnLeakAdvice,
  decoyAdvice,
  describeFixing,
  describeShortfall,
  EASY_DECOYS,
  groupingAdvice,
} from "./data.js";
import { listed, percent, withInterval } from "./format.js";
import { wordWarning } from "./warnings.js";
export function wordCheck(findings: Findings<CheckResult>): Worded<CheckResult> {
  const scores = findings.baselines as Record<string, BaselineScore>;
  const [leak] = findings.leaks;
  const [best] = Object.values(scores).sort((a, b) => b.auroc - a.auroc);
  const lead = findings.shortfall
    ? "There are too few examples to tell what the text gives away"
    : "No text baseline is clearly above chance";
  return {
    ...findings,
    baselines: wordBaselines(findings.baselines),
    summary: leak
      ? wordWarning({ code: "giveaway", baseline: leak, estimate: scores[leak] })
      : `${lead}. The best scores ${withInterval(best)}.`,
    advice: findings.problems.flatMap((problem) => advise(problem, findings)),
  };
}

function advise(problem: Problem, findings: Findings<CheckResult>): string | string[] {
  const { baselines, duplicates, giveaways, lengths, shortfall } = findings;
  const sameEnds = (verb: string, end: "first" | "last") =>
    `${verb} the prompts of both labels in the same ways: the ${end} token alone scores ` +
    `${percent(baselines[`${end}Token`].accuracy)}.`;
  switch (problem) {
    case "conflicts": {
      const ids = duplicates.filter(({ conflicting }) => conflicting).map(({ ids }) => ids);
      return wordWarning({ code: "conflicts", ids });
    }
    case "too-few":
      return shortfall ? `Add more prompts. ${describeShortfall(shortfall)}` : [];
    case "words": {
      const words = giveaways.slice(0, 5).map(({ token }) => JSON.stringify(token));
      const evenOut =
        words.length > 0 ? [`Use ${listed(words)} equally often under both labels.`] : [];
      return [CROSSING_ADVICE, ...evenOut];
    }
    case "firstToken":
      return sameEnds("Start", "first");
    case "lastToken":
      return sameEnds("End", "last");
    case "length":
      return (
        `Even out the lengths (medians of ${lengths.negative.median} and ` +
        `${lengths.positive.median} tokens): length alone scores ${percent(baselines.length.accuracy)}.`
      );
    case "repeats":
      if (findings.problems.includes("words")) return [];
      return (
        "Word order gives the label away. Use each order equally often under both labels, as " +
        `crossed pairs do. To write them from two columns of options, run: ${CROSS_COMMAND}`
      );
    case "columns":
      return columnLeakAdvice(baselines.columns?.column);
    case "related-rows":
      return findings.related ? groupingAdvice(findings.related) : [];
    case "fixes-label":
      return describeFixing(findings.fixesLabel);
    case "easy-decoys":
      return EASY_DECOYS;
    case "no-decoys":
      return decoyAdvice(findings.data);
    case "no-columns":
      return columnAdvice(findings.groups);
    default:
      return `Make the labels alike in what ${baselineMeaning(problem)} sees.`;
  }
}
