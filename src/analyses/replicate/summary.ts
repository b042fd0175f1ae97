import { percent } from "../../wording/format.js";
import type { ReplicateResult } from "./result.js";

type Findings = Pick<
  ReplicateResult,
  "models" | "decoysFlagged" | "outputMatched" | "clusterTransfer"
>;

function spread(shares: readonly number[]): string {
  const [low, high] = [Math.min(...shares), Math.max(...shares)].map(percent);
  return low === high ? low : `${low} to ${high}`;
}

export function summariseReplication(findings: Findings): string {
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
