import { describe, expect, test } from "vitest";
import { findAnswerTokens, readAnswers } from "../../../src/analyses/answers.js";
import { TRACE_OPTIONS } from "../../../src/analyses/options.js";
import { attribute } from "../../../src/analyses/trace/attribution.js";
import { chooseHeads, outsideFolds } from "../../../src/analyses/trace/choice.js";
import { planTrace } from "../../../src/analyses/trace/plan.js";
import { probeLayers } from "../../../src/analyses/trace/probes.js";
import { totalOf } from "../../../src/analyses/trace/summary.js";
import { trace } from "../../../src/api/datasets.js";
import { InputError } from "../../../src/errors.js";
import { mean } from "../../../src/stats/index.js";
import { loadTiny, TINY_MODELS } from "../../support/models.js";
import { datasetOf } from "../fixtures.js";
import { answering, cuedPairs, QUESTION } from "./pairs.js";

describe.each(TINY_MODELS)("%s", (name) => {
  test.each(["last", "last-word"] as const)("the parts add up at %s", async (position) => {
    const model = await loadTiny(name);
    const result = await trace(cuedPairs(), { model, position, layers: [2, 0], ...QUESTION });
    expect(result.layers.map(({ layer }) => layer)).toEqual([0, 2]);
    for (const { layer, attribution, topHeads } of result.layers) {
      const { gap, embedding, heads, mlps } = attribution;
      expect(heads).toHaveLength(layer + 1);
      expect(gap).toBeGreaterThan(0.1);
      expect(embedding + totalOf(heads.flat()) + totalOf(mlps)).toBeCloseTo(gap, 4);
      expect(topHeads[0].contribution).toBe(Math.max(...heads.flat()));
      for (const { contribution, tokens, otherTokens, example } of topHeads) {
        const byToken = totalOf(tokens.map((token) => token.contribution)) + otherTokens;
        expect(byToken).toBeCloseTo(contribution, 4);
        expect(totalOf(example.twins[1].map((token) => token.attention))).toBeCloseTo(1, 4);
        expect(example.twins[1].map((token) => token.text).join("")).toContain("so é it is");
      }
    }
  });

  test("patching equals one patch at a time, and the last layer moves the whole gap", async () => {
    const model = await loadTiny(name);
    const dataset = cuedPairs();
    // Answers between which this random model happens to have a gap.
    const question = {
      ...QUESTION,
      answers: ["a", { gpt2: "c", neo: "d", olmo2: "d" }[name] ?? "b"],
    };
    const { patching, behaviour } = await trace(dataset, { model: answering(model), ...question });

    expect(patching.layers[2].share).toBeCloseTo(1, 4);

    const tokens = findAnswerTokens(question as never, model.tokenizer);
    const oddsOf = async (hook = undefined) => {
      const result = await model.run(dataset.rows, { nextTokens: tokens.flat(), hook });
      return readAnswers(tokens, result.logProbabilities).logOdds;
    };
    const { values: own } = await model.extract(dataset.rows, { layers: [0] });
    const { width } = model.info;
    const edit = ({ prompt, values }) =>
      values.set(own.subarray((prompt ^ 1) * width, ((prompt ^ 1) + 1) * width));
    const [plain, patched] = [await oddsOf(), await oddsOf({ layers: [0], tokens: "last", edit })];
    const shifts = plain.map((odds, row) => (patched[row] - odds) * (row % 2 ? -1 : 1));
    expect(patching.layers[0].share).toBeCloseTo(mean(shifts) / behaviour.gap, 4);
  });

  test("the lens at the last layer is the model's own logits", async () => {
    const model = await loadTiny(name);
    const { values } = await model.extract(["it is"], { layers: [2] });
    const [logits] = await model.logits(values);
    const { logProbabilities } = await model.run(["it is"], { nextTokens: [5, 70] });
    expect(logits[5] - logits[70]).toBeCloseTo(logProbabilities[0] - logProbabilities[1], 4);
  });
});

test("where an MLP does not read attention, replacing a head removes just its part", async () => {
  const model = await loadTiny("neox");
  const { layers } = await trace(cuedPairs(), { model, layers: [0], heads: 1, ...QUESTION });
  const [{ attribution, ablation }] = layers;
  expect(ablation.random).toHaveLength(5);
  expect(ablation.top.gap).toBeCloseTo(attribution.gap - Math.max(...attribution.heads[0]), 4);
});

test("a fold's heads and means owe nothing to its own rows", async () => {
  const model = await loadTiny("gpt2");
  const plan = planTrace(cuedPairs(), TRACE_OPTIONS.parse({}), () => {})(model.tokenizer);
  const { probes } = await probeLayers(plan, model, [2]);
  const { decompositions, sums } = await attribute(plan, model, probes);
  const choose = () => chooseHeads(plan, decompositions[0], outsideFolds(plan, sums), 3);
  const before = choose();
  const means = outsideFolds(plan, sums)[0].plain.data[0];
  for (const { plain, signed } of sums) {
    plain.data.fill(1000, 0, plain.columns);
    signed.data.fill(1000, 0, signed.columns);
  }
  expect(choose()[0]).toEqual(before[0]);
  expect(choose()[1]).not.toEqual(before[1]);
  expect(outsideFolds(plan, sums)[0].plain.data[0]).toBeCloseTo(means, 9);
  const [top, ...random] = before[0];
  for (const head of random.flat()) expect(top).not.toContainEqual(head);
});

test("by default the most accurate layer is traced, and the result is plain data", async () => {
  const result = await trace(cuedPairs(), { model: await loadTiny("llama"), ...QUESTION });
  expect(result.layers).toHaveLength(1);
  expect(result.layers[0].accuracy).toBe(Math.max(...result.probes.map((p) => p.accuracy)));
  expect(result.lens.map(({ likeliest }) => likeliest.length)).toEqual([5, 5, 5]);
  expect(JSON.parse(JSON.stringify(result)).layers).toEqual(result.layers);
});

test("nothing is patched when the answers hold too little, or there is no gap", async () => {
  const model = await loadTiny("gpt2");
  const silent = await trace(cuedPairs(), { model, ...QUESTION });
  expect(silent.behaviour.sentence).toMatch(/hold only/);
  expect(silent.patching.sentence).toMatch(/no answer/);

  const dataset = cuedPairs();
  for (const row of dataset.rows.slice(0, 12)) row.label = row.label ? 0 : 1;
  const level = await trace(dataset, { model: answering(model), ...QUESTION });
  expect(level.patching.layers).toEqual([]);
  expect(level.patching.sentence).toMatch(/no gap/);
});

test("large data is patched on a sample, and its gap is still that of every pair", async () => {
  const model = answering(await loadTiny("llama"));
  const dataset = cuedPairs(Array.from({ length: 520 }, (_, pair) => String(pair)));
  const { patching, behaviour } = await trace(dataset, { model, layers: [1], ...QUESTION });
  expect(patching.pairs).toBe(500);
  expect(patching.layers[2].share).toBeCloseTo(1, 4);

  const tokens = findAnswerTokens(QUESTION as never, model.tokenizer);
  const { logProbabilities } = await model.run(dataset.rows, { nextTokens: tokens.flat() });
  const { logOdds } = readAnswers(tokens, logProbabilities);
  expect(behaviour.gap).toBeCloseTo(2 * mean(logOdds.map((r, row) => (row % 2 ? r : -r))), 5);
});

test("wrong input is refused with its cause", async () => {
  const model = await loadTiny("gpt2");
  const rows = cuedPairs().rows.map((row) => ({ ...row, group: row.id }));
  await expect(trace(datasetOf("rows", rows), { model })).rejects.toThrow(/needs pairs/);
  for (const wrong of [
    { position: "mean" as const },
    { layers: [3] },
    { layers: [] },
    { heads: 0 },
  ]) {
    await expect(trace(cuedPairs(), { model, ...QUESTION, ...wrong })).rejects.toThrow(InputError);
  }
});

test("twins that lie apart, positive first, give the same attribution", async () => {
  const options = { model: await loadTiny("gpt2"), layers: [1] };
  const dataset = cuedPairs();
  const rows = dataset.rows.toSorted((a, b) => b.label - a.label);
  const [inOrder] = (await trace(dataset, options)).layers;
  const [apart] = (await trace({ ...dataset, rows }, options)).layers;
  expect(apart.accuracy).toBe(inOrder.accuracy);
  for (const [head, part] of inOrder.attribution.heads[1].entries()) {
    expect(apart.attribution.heads[1][head]).toBeCloseTo(part, 3);
  }
});
