import {
  createRandom,
  indicesByKey,
  mean,
  range,
  shareFlagged,
  TIE,
  testAboveZero,
} from "../../../stats/index.js";
import type { DecoyTriple, Design } from "../../design.js";
import { decoyTriples } from "../../design.js";
import { wordDistance, wordsOf } from "../../words.js";
import type { Control } from "./control.js";
import { everyLayer } from "./control.js";

/** Decoys may go this share of the way from the negative prompts to the positive ones. */
const TOLERATED_SHARE = 0.25;
const MAX_DECOYS_COMPARED = 200;
const MAX_ROWS_COMPARED = 50;

/** Does the probe leave alone the look-alikes that lack the property? */
export const decoys: Control<"decoys"> = {
  kind: "decoys",
  failure: "fooled-by-decoys",
  start: ({ design }) => ({
    metrics({ scores, decoyScores }) {
      const flagged = (label: number) =>
        shareFlagged(scores.filter((_, row) => design.labels[row] === label));
      return {
        negativesFlagged: flagged(0),
        decoysFlagged: decoyScores.length > 0 ? shareFlagged(decoyScores) : null,
        positivesFlagged: flagged(1),
      };
    },
    judge(layers) {
      if (layers[0].decoyScores.length === 0) {
        const code = design.dataset.decoys.length > 0 ? "needs-residuals" : "needs-decoys";
        return everyLayer(layers, { status: "not-run", code });
      }
      const triples = layers.map(({ scores, decoyScores }) =>
        decoyTriples(design, scores, decoyScores),
      );
      const beyond = (share: number, sign: number) =>
        triples.map((ofLayer) =>
          Float64Array.from(ofLayer, (triple) => sign * excess(triple, share)),
        );
      const nearer = testAboveZero(beyond(0.5, -1), {}, design.seed);
      const past = testAboveZero(
        beyond(TOLERATED_SHARE, 1),
        { folds: design.folds.count },
        design.seed,
      );
      const areHard = areDecoysHard(design);

      return layers.map(({ scores, decoyScores }, layer) => {
        const flags = (values: Float64Array) => values.map((score) => Number(score > TIE));
        const flagged = decoyTriples(design, flags(scores), flags(decoyScores));
        const fewFlagged = mean(flagged.map((triple) => excess(triple, TOLERATED_SHARE))) <= 0;
        const { t, bar } = fewFlagged ? nearer[layer] : past[layer];
        const evidence = { t, bar };
        if (t <= bar)
          return {
            outcomes: [
              { status: "inconclusive", ...(!areHard && { code: "easy-decoys" }), evidence },
            ],
          };
        if (!fewFlagged) return { outcomes: [{ status: "failed", evidence }] };
        return {
          outcomes: [
            areHard
              ? { status: "passed", evidence }
              : { status: "inconclusive", code: "easy-decoys", evidence },
          ],
        };
      });
    },
  }),
};

/** How far the decoy lies past that share of the way from the negative to the positive. */
function excess({ negative, decoy, positive }: DecoyTriple, share: number): number {
  return decoy - negative - share * (positive - negative);
}

/**
 * Whether most decoys are at least as near to a positive prompt as to a negative one, in word
 * edits. Others score as negatives do with any probe, so they can fail it but not pass it.
 */
export function areDecoysHard({ dataset, labels, groups, decoyGroups, seed }: Design): boolean {
  const random = createRandom(seed);
  const rowsOfGroups = indicesByKey(groups);
  const sample = (items: number[], size: number) => random.shuffle([...items]).slice(0, size);
  const ofLabel = [0, 1].map((label) =>
    sample(
      range(labels.length).filter((row) => labels[row] === label),
      MAX_ROWS_COMPARED,
    ),
  );
  const wordsByRow = new Map<number, string[]>();
  const wordsOfRow = (row: number) =>
    wordsByRow.getOrInsertComputed(row, () => wordsOf(dataset.rows[row].text));

  const hardness = sample(range(decoyGroups.length), MAX_DECOYS_COMPARED).map((decoy) => {
    const { text, pair } = dataset.decoys[decoy];
    const words = wordsOf(text);
    const group = (rowsOfGroups.get(decoyGroups[decoy]) ?? []).filter(
      (row) => !pair || dataset.rows[row].pair === pair,
    );
    const [toNegative, toPositive] = [0, 1].map((label) => {
      const own = group.filter((row) => labels[row] === label).slice(0, MAX_ROWS_COMPARED);
      return Math.min(
        ...(own.length > 0 ? own : ofLabel[label]).map((row) =>
          wordDistance(words, wordsOfRow(row)),
        ),
      );
    });
    return Number(toPositive > 0 && toPositive <= toNegative);
  });
  return mean(hardness) >= 0.5;
}
