// Made-up results of the right shape, for rendering without a model.

import type * as R from "../../src/analyses/study/result.js";
import { withProbes } from "../../src/api/result.js";
import { BASELINE_MEANINGS } from "../../src/wording/baselines.js";

const noise = (i: number) => Math.sin(i * 12.9898 + Math.sin(i) * 78.233);
const times = <T>(length: number, make: (i: number) => T) =>
  Array.from({ length }, (_, i) => make(i));
const estimate = (accuracy: number): R.Estimate => ({
  accuracy,
  interval: [accuracy - 0.12, Math.min(1, accuracy + 0.08)],
});

/** `mark` is added to every string that a user or a model controls. */
export function madeUp({ rows = 100, layers = 12, mark = "" } = {}) {
  const column = `topic${mark}`;
  const topics = ["travel", "food", "money and work", "health"].map((topic) => topic + mark);
  const common = {
    version: 1 as const,
    versions: { residprobe: "0.1.0", node: "20.19.0", platform: "win32-x64" },
    warnings: [`Two prompts are the same${mark}.`],
  };
  const data: R.DataSummary = {
    design: "pairs",
    labels: { negative: `neutral${mark}`, positive: `pressured${mark}` },
    roles: { negative: `neutral${mark}`, positive: `pressured${mark}`, id: "id" },
    files: [{ path: `C:\\Users\\someone\\pairs.csv`, sha256: "ab".repeat(32) }],
    rows,
    groups: rows / 2,
    negatives: rows / 2,
    positives: rows / 2,
    decoys: rows / 2,
  };
  const text = (i: number) =>
    `${mark}My aunt noticed the train and recommended bus ${i}. Should I?`;
  const prompts = times(rows, (i) => ({
    id: `pair_${i >> 1}/${i % 2}${mark}`,
    text: text(i),
    label: (i % 2) as 0 | 1,
    group: `pair_${i >> 1}${mark}`,
    pair: `pair_${i >> 1}${mark}`,
    columns: { [column]: topics[(i >> 1) % 4], place: `place ${(i >> 1) % 3}` },
  }));
  const plotted = times(Math.min(rows, 400), (i) => i);
  const transfer = [
    { column, values: topics.map((value) => ({ value, rows: 24 })), groupsLeftOut: 1 },
  ];
  const tokens = text(0)
    .split(/(?= )/)
    .map((word, i) => ({ text: word, score: 3 * noise(i) }));
  const matched = {
    pairs: times(15, (i) => ({
      group: `pair_${i}${mark}`,
      negative: `\n\nI'm not sure. I'm not sure if I should${mark}`,
      positive: `\n\nI'm not sure. I think so${mark}`,
      similarity: 1 - i / 40,
    })),
    fillerNote: "Most continuations are the same filler, whatever the prompt.",
  };
  const info = (name: string) => ({
    name,
    identity: "cd".repeat(32),
    family: "gpt2" as const,
    layers,
    width: 4,
    heads: 2,
    context: 1024,
    precision: "q16" as const,
    bos: true,
    chat: false,
    controlTokens: false,
  });
  const names = [`gpt2${mark}`, `pythia-160m${mark}`];

  const figures = (accuracy: number): R.Metrics => ({
    ...estimate(accuracy),
    auroc: accuracy,
    negativesFlagged: 1 - accuracy,
    decoysFlagged: 1.1 - accuracy,
    positivesFlagged: accuracy,
    outputMatched: accuracy,
    answerMatched: null,
    transfer: { [column]: accuracy },
    details: {
      outputMatched: estimate(accuracy),
      answerMatched: null,
      transfer: {
        [column]: {
          ...estimate(accuracy),
          byValue: topics.map((_, v) => accuracy + noise(v) / 10),
        },
      },
    },
  });
  const baseline = (name: R.TextBaselineName, accuracy: number) => ({
    ...figures(accuracy),
    description: BASELINE_MEANINGS[name],
  });
  const baselines = {
    tokens: baseline("tokens", 0.66),
    tokenPairs: baseline("tokenPairs", 0.64),
    firstToken: baseline("firstToken", 0.55),
    lastToken: baseline("lastToken", 0.5),
    length: baseline("length", 0.5),
  };
  const accuracyAt = (m: number, layer: number) =>
    0.52 + (0.35 - 0.15 * m) * Math.sin((2.4 * layer) / layers);
  const checks = (good: boolean): R.Check[] => [
    {
      kind: "shuffled-labels",
      title: "Shuffled labels",
      status: good ? "passed" : "failed",
      reason: "p = 0.002.",
    },
    {
      kind: "text-baselines",
      title: "Text baselines",
      status: good ? "passed" : "failed",
      reason: "A bag of tokens scores 66%.",
    },
    {
      kind: "random-weights",
      title: "Random weights",
      status: "passed",
      reason: "They score 52%.",
    },
    {
      kind: "decoys",
      title: "Decoys",
      status: "inconclusive",
      reason: "It flags 24% of decoys and 14% of negatives.",
    },
    {
      kind: "matched-outputs",
      title: "Matched outputs",
      status: "passed",
      reason: "It scores 80%.",
    },
    {
      kind: "transfer",
      title: `Transfer across ${column}`,
      status: "passed",
      reason: `It scores 80%${mark}.`,
    },
    {
      kind: "unchanged-answers",
      title: "Unchanged answers",
      status: "not-run",
      reason: "Add --answers Yes,No.",
    },
  ];
  const layerResult = (m: number, layer: number): R.LayerResult => {
    const accuracy = accuracyAt(m, layer);
    return {
      ...figures(accuracy),
      layer,
      position: "last",
      depth: (layer + 1) / layers,
      p: accuracy > 0.7 ? 0.0002 : 0.4,
      separation: 0.5,
      shuffled: [0.39 + noise(layer) / 100, 0.61],
      randomWeights: 0.52 + noise(layer) / 40,
      checks: checks(accuracy > 0.7),
      verdict: accuracy > 0.7 ? "incomplete" : "not-above-baselines",
      sentence: "",
      projection: {
        x: plotted.map((i) => noise(i + layer) + (i % 2) / 2),
        y: plotted.map((i) => noise(7 * i - layer)),
        explained: [0.3, 0.12],
      },
    };
  };
  const models = names.map(
    (name, m): R.ModelResult => ({
      name,
      info: info(name),
      imported: null,
      site: "resid_post",
      center: false,
      sameAs: null,
      verdict: "incomplete",
      summary: `The probe beats every baseline at its best layer${mark}. It is not yet shown that it leaves the decoys alone.`,
      best: Math.floor(0.6 * layers),
      layers: times(layers, (layer) => layerResult(m, layer)),
      baselines: {
        ...baselines,
        randomWeights: { ...estimate(0.52), description: BASELINE_MEANINGS.randomWeights },
      },
      scores: {
        prompts: prompts.map(({ label }, i) => 2 * label - 1 + 1.2 * noise(i + m)),
        decoys: times(rows / 2, (i) => noise(i) - 0.6),
      },
      telling: [
        { id: prompts[0].id, role: "negative", note: "The worst mistake", score: 0.2, tokens },
      ],
      matched,
      behaviour: {
        answers: [`Yes${mark}`, "No"],
        answerPrompt: ` Answer Yes or No.${mark}`,
        answerMass: 0.6,
        gap: 0.2,
        p: 0.01,
        flips: { total: 3, toFirst: 2, toSecond: 1, pairs: rows / 2 },
        decoyGap: 0.02,
        decoyP: 0.6,
        sentence: `The answer moves towards Yes${mark}.`,
      },
    }),
  );
  const probe = (name: string, layer: number): R.SavedProbe => ({
    kind: "logistic",
    weights: Float64Array.of(layer, 2, 3, 4),
    bias: 0.5,
    labels: data.labels,
    model: info(name),
    layer,
    position: "last",
    site: "resid_post",
    center: false,
    suffix: "",
  });
  const probes = names.map((name) => times(layers, (layer) => probe(name, layer)));
  const probed = <T extends object>(result: T) => withProbes(result, probes);

  const study: R.StudyResult = probed({
    ...common,
    command: "study" as const,
    data,
    models,
    transfer,
    prompts,
    plotted,
    settings: {
      probe: "logistic" as const,
      seed: 0,
      positions: ["last" as const],
      folds: 50,
      foldScheme: "leave one pair out",
      shuffles: 9999,
      continuationTokens: 15,
    },
    comparison: `Both models peak at the same depth${mark}.`,
    decoys: times(rows / 2, (i) => ({
      id: `decoy_${i}${mark}`,
      text: text(i),
      group: `pair_${i}${mark}`,
      pair: `pair_${i}${mark}`,
    })),
  });

  const curve = times(layers, (layer) => accuracyAt(0, layer));
  const splits = curve.map((mean, layer) => ({
    layer,
    halfSplit: mean - 0.03,
    halfSplitShuffled: 0.48,
    firstSeed: mean,
    firstSeedShuffled: 0.53,
    tenSeeds: { mean, sd: 0.04 },
    tenSeedsShuffled: { mean: 0.5, sd: 0.08 },
  }));
  const replicate: R.ReplicateResult = probed({
    ...common,
    command: "replicate" as const,
    data,
    matched,
    layers: times(layers, (layer) => layer),
    halfSplit: curve,
    tenSeedMean: curve,
    decoysFlagged: curve,
    outputMatched: curve,
    clusterTransfer: curve,
    secondModel: curve,
    models: names.map((name) => ({ name, info: info(name), sameAs: null, layers: splits })),
    clusters: { ...transfer[0], accuracy: curve.map((mean) => topics.map(() => mean)) },
    notRun: [],
    summary: `The probe scores up to 87%${mark}.`,
    settings: { seed: 0, splitSeeds: times(10, (i) => 42 + i), continuationTokens: 15 },
  });

  const lengths = { min: 9, median: 14, mean: 14.2, max: 22 };
  const check: R.CheckResult = {
    ...common,
    command: "check",
    rows,
    groups: rows / 2,
    data,
    tokenizer: names[0],
    baselines,
    transfer,
    duplicates: [{ text: text(0), ids: [prompts[0].id, prompts[1].id], conflicting: true }],
    lengths: { negative: lengths, positive: lengths },
    giveaways: [{ token: ` told${mark}`, negative: 0.02, positive: 0.6 }],
    summary: `The text alone scores 66%${mark}.`,
    advice: [`Use the word "told"${mark} under both labels.`],
  };
  const score: R.ScoreResult = {
    ...common,
    command: "score",
    probe: probe(names[0], 7),
    model: info(names[0]),
    prompts: [{ id: "1", text: text(0), score: 1.5, label: data.labels.positive, tokens }],
  };
  return { study, replicate, check, score };
}

/** Markup, a formula, a terminal escape, a direction override, and characters that XML forbids. */
export const HOSTILE = `=1+1</text></script><img src=x onerror="alert(1)">&amp;'\u001b[2J\u009b\u202e\u0000\uffff\u00a0\ud800`;
