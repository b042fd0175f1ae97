import { describe, expect, it } from "vitest";
import { BASELINES } from "../../src/analyses/study/baselines/index.js";
import { balancedAccuracy, createProbe, createRandom, twoLabels } from "../../src/stats/index.js";
import { expectClose, expected, pairsOf, times } from "../stats/synthetic.js";

const TEXT_BASELINES = ["tokens", "tokenPairs", "firstToken", "lastToken", "length"];

function textFeatures(name, rows, decoys = []) {
  const tokensOf = (prompt) => rows[prompt] ?? decoys[prompt - rows.length];
  return BASELINES[name].features({ design: { dataset: { rows, decoys } }, tokensOf });
}

describe.each(Object.entries(expected.texts))("beside scikit-learn: %s", (_, texts) => {
  it.each(TEXT_BASELINES)("gives the held-out scores of %s", async (name) => {
    const { tokens, decoyTokens, labels, folds, baselines } = texts;
    const probe = createProbe(
      "logistic",
      textFeatures(name, tokens, decoyTokens),
      twoLabels(labels),
    );
    const { scores, decoyScores } = await probe.heldOut(folds, folds.slice(0, decoyTokens.length));
    expectClose(scores.slice(0, 30), baselines[name].firstScores, 1e-6);
    expectClose(decoyScores, baselines[name].decoyScores, 1e-6);
  });
});

describe.each([20, 300])("on %i pairs", (count) => {
  const { labels, groups } = pairsOf(count);
  const folds = groups.map((group) => group % 5);
  const accuracyOf = async (name, tokens) => {
    const { scores } = await createProbe(
      "logistic",
      textFeatures(name, tokens),
      twoLabels(labels),
    ).heldOut(folds);
    return balancedAccuracy(scores, labels);
  };

  it.each(TEXT_BASELINES)("%s scores exactly a half when twins swap two words", async (name) => {
    const tokens = groups.map((group, row) => {
      const [first, second] = [10 + row, 10 + (row ^ 1)];
      return [group % 3, first, 4, second, 5, 10 + 2 * group, 6];
    });
    expect(await accuracyOf(name, tokens)).toBe(0.5);
  });

  it("fits long texts that are all alike but one", async () => {
    const tokens = groups.map((_, row) => times(900, (id) => (row + id === 0 ? 999 : id)));
    expect(await accuracyOf("tokens", tokens)).toBeCloseTo(0.5, 1);
  });
});

it("keeps a bag with more than 100,000 columns sparse", async () => {
  const { below } = createRandom(0);
  const { labels, groups } = pairsOf(2000);
  const tokens = labels.map((label) => [label, ...times(30, () => 2 + below(50_000))]);
  const features = textFeatures("tokenPairs", tokens);
  expect(features.design.columns).toBeGreaterThan(100_000);
  const { scores } = await createProbe("logistic", features, twoLabels(labels)).heldOut(
    groups.map((group) => group % 2),
  );
  expect(balancedAccuracy(scores, labels)).toBe(1);
});
