import * as fc from "fast-check";
import { expect, it } from "vitest";
import {
  assignFolds,
  countGroups,
  effectiveSize,
  mergeGroups,
  stratifiedSplit,
  twoLabels,
  wilson,
} from "../../src/stats/index.js";
import { expected, pairsOf, times } from "./synthetic.js";

const SETTINGS = { seed: 1, numRuns: 300 };
const distinct = (values) => new Set(values).size;
const datasets = fc
  .array(fc.tuple(fc.integer({ min: 0, max: 1 }), fc.nat(80)), {
    minLength: 1,
    maxLength: 250,
    size: "max",
  })
  .map((rows) => ({ labels: rows.map((row) => row[0]), groups: rows.map((row) => row[1]) }));

it("keeps groups whole, fills every fold, trains on both labels, and repeats for a seed", async () => {
  const property = fc.property(datasets, fc.nat(), ({ labels, groups }, seed) => {
    const folds = assignFolds(labels, groups, seed);
    const { count, ofRow } = folds;
    expect(distinct(groups.map((group, row) => `${group} ${ofRow[row]}`))).toBe(distinct(groups));
    expect([...new Set(ofRow.toSorted())]).toEqual(times(count, Number));
    const isSpread = (label) => distinct(ofRow.filter((_, row) => labels[row] === label)) > 1;
    expect(isSpread(0) && isSpread(1)).toBe(countGroups(labels, groups).withRarerLabel > 1);
    expect(assignFolds(labels, groups, seed)).toEqual(folds);
  });
  await fc.assert(property, SETTINGS);
});

it("spreads each label's ungrouped rows evenly, over fewer folds when a label is rare", async () => {
  const size = fc.integer({ min: 4, max: 150 });
  const property = fc.property(size, size, fc.nat(), (negatives, positives, seed) => {
    const labels = times(negatives + positives, (row) => Number(row < positives));
    const { count, ofRow } = assignFolds(labels, times(labels.length, Number), seed);
    expect(count).toBe(Math.min(10, negatives >> 1, positives >> 1));
    for (const label of [0, 1]) {
      const ofLabel = ofRow.filter((_, row) => labels[row] === label);
      const sizes = times(count, (fold) => ofLabel.filter((other) => other === fold).length);
      expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1);
    }
  });
  await fc.assert(property, SETTINGS);
});

it("leaves one pair out up to 100 pairs, and draws ten folds by the seed beyond", () => {
  const foldsOf = ({ labels, groups }, seed) => assignFolds(labels, groups, seed);
  expect([...foldsOf(pairsOf(100), 0).ofRow]).toEqual(pairsOf(100).groups);
  expect(foldsOf(pairsOf(101), 0).count).toBe(10);
  expect(foldsOf(pairsOf(101), 0)).not.toEqual(foldsOf(pairsOf(101), 1));
});

it("deals groups of one label to the same folds whatever their sizes", async () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 10, maxLength: 60 });
  const property = fc.property(sizes, fc.nat(), (sizes, seed) => {
    const foldsOf = (groups) =>
      assignFolds(
        groups.map((group) => group % 2),
        groups,
        seed,
      ).ofRow;
    const ofGroup = foldsOf(times(sizes.length, Number));
    const groups = sizes.flatMap((size, group) => times(size, () => group));
    expect([...foldsOf(groups)]).toEqual(groups.map((group) => ofGroup[group]));
  });
  await fc.assert(property, SETTINGS);
});

it("counts a few large groups as few rows, by the label that has fewer", () => {
  const { labels, groups } = pairsOf(7);
  expect(effectiveSize(labels, groups)).toBe(7);
  // The positives lie in groups of 4, 1 and 1, which gives 6² / 18. The negatives give 3.
  const uneven = { labels: [1, 1, 1, 1, 1, 1, 0, 0, 0], groups: [0, 0, 0, 0, 1, 2, 2, 3, 4] };
  expect(effectiveSize(uneven.labels, uneven.groups)).toBe(2);
  const scores = uneven.labels.map((label) => 2 * label - 1);
  expect(twoLabels(uneven.labels).estimate(scores, uneven.groups).interval).toEqual(wilson(1, 2));
  expect(effectiveSize([1, 1, 1, 1], [0, 0, 1, 1])).toBe(2);
});

it("merges exactly the groups that a chain of shared texts joins", async () => {
  const rows = fc.array(fc.tuple(fc.nat(25), fc.nat(40).map(String)), {
    maxLength: 30,
    size: "max",
  });
  const property = fc.property(rows, (rows) => {
    const merged = mergeGroups(
      rows.map((row) => row[0]),
      rows.map((row) => row[1]),
    );
    for (const start of rows.keys()) {
      const reached = new Set([start]);
      for (const from of reached) {
        for (const [to, [group, text]] of rows.entries()) {
          if (group === rows[from][0] || text === rows[from][1]) reached.add(to);
        }
      }
      expect(reached).toEqual(
        new Set([...rows.keys()].filter((row) => merged[row] === merged[start])),
      );
    }
    expect([...new Set(merged)]).toEqual(times(distinct(merged), Number));
  });
  await fc.assert(property, SETTINGS);
});

it("counts groups", () => {
  expect(countGroups([0, 1, 1, 0], [5, 5, 2, 2])).toEqual({
    groups: 2,
    withRarerLabel: 2,
    paired: true,
  });
  expect(countGroups([0, 0, 0, 1, 1], [0, 0, 0, 1, 2])).toEqual({
    groups: 3,
    withRarerLabel: 1,
    paired: false,
  });
});

it.each(expected.splits)("splits as scikit-learn does: share $share, seed $seed", (split) => {
  const { train, test } = stratifiedSplit(split.labels, split.share, split.seed);
  expect(test).toEqual(split.test);
  expect(train).toEqual([...split.labels.keys()].filter((row) => !test.includes(row)));
});
