import type { ReplicateResult } from "../analyses/replicate/result.js";
import type { Findings, Worded } from "../analyses/result.js";
import { wordMatched } from "./behaviour.js";
import { DECOY_ADVICE } from "./data.js";
import { percent } from "./format.js";

const MISSING_CONTROLS = {
  decoysFlagged: DECOY_ADVICE,
  clusterTransfer:
    'Add a "cluster" column that names the topic of each pair. It can be in a second file, ' +
    "joined by id with --with.",
  secondModel: "Name a second model with another --model.",
};

export function wordReplication(findings: Findings<ReplicateResult>): Worded<ReplicateResult> {
  return {
    ...findings,
    matched: wordMatched(findings.matched),
    notRun: findings.notRun.map(({ control }) => ({ control, reason: MISSING_CONTROLS[control] })),
    summary: summarise(findings),
  };
}

function spread(shares: readonly number[]): string {
  const [low, high] = [Math.min(...shares), Math.max(...shares)].map(percent);
  return low === high ? low : `${low} to ${high}`;
}

function summarise(findings: Findings<ReplicateResult>): string {
  const { models, decoysFlagged, outputMatched, clusterTransfer } = findings;
  const sentences = models.map(({ name, layers }) => {
    const real = spread(layers.map((layer) => layer.tenSeeds.mean));
    const shuffled = spread(layers.map((layer) => layer.tenSeedsShuffled.mean));
    return `Over ten splits, the layers of ${name} score ${real}, and ${shuffled} on shuffled labels.`;
  });
  const clusters = clusterTransfer ? `, and ${spread(clusterTransfer)} on unseen clusters` : "";
  sentences.push(
    `In ${models[0].name} they score ${spread(outputMatched)} on matched outputs${clusters}.`,
  );
  if (decoysFlagged) sentences.push(`They flag ${spread(decoysFlagged)} of the decoys.`);
  sentences.push(
    "This method splits twins between training and test, and has no text baseline. " +
      "For a verdict, run study on the same files.",
  );
  return sentences.join(" ");
}
