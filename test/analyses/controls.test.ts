import { describe, expect, test } from "vitest";
import { chooseColumns, planColumn } from "../../src/analyses/columns.js";
import { planDesign } from "../../src/analyses/design.js";
import { planMatched } from "../../src/analyses/matched-pairs.js";
import { check, study } from "../../src/index.js";
import { createRandom } from "../../src/stats/index.js";
import { wordMatched } from "../../src/wording/behaviour.js";
import { crossedPairs, fakeModel, isDecoy, isUrged, reasonOf, statuses } from "./fixtures.js";

const pairOf = (text) => Number(/take a(\d+)/.exec(text)?.[1]);

describe("transfer", () => {
  test("finds the value on which the signal is reversed", async () => {
    const signal = (text) => (isUrged(text) !== (pairOf(text) % 6 === 5) ? 4 : 0);
    const options = { models: [fakeModel({ signal })], probe: "mean-diff" as const };
    const result = await study(crossedPairs({ topics: 6 }), options);
    const { byValue } = result.models[0].layers[1].details.transfer.topic;
    expect(result.transfer[0].values[5]).toEqual({ value: "t5", rows: 20 });
    expect(byValue[5]).toBeLessThan(0.1);
    expect(Math.min(...byValue.slice(0, 5))).toBeGreaterThan(0.85);
  });

  test("takes columns with 3 to G/2 values", () => {
    const taken = (topics) => chooseColumns(planDesign(crossedPairs({ topics }))).heldOut.length;
    expect([2, 3, 30, 31].map(taken)).toEqual([0, 1, 1, 0]);
  });

  test("holds out no batch number, and none that is mostly empty", () => {
    const dataset = crossedPairs({ topics: 0 });
    const batches = createRandom(1).shuffle(
      Array.from({ length: 60 }, (_, pair) => `b${pair % 4}`),
    );
    for (const [row, { columns }] of dataset.rows.entries()) {
      Object.assign(columns, {
        batch: batches[row >> 1],
        note: row < 40 ? `n${(row >> 1) % 4}` : "",
      });
    }
    expect(chooseColumns(planDesign(dataset))).toEqual({
      heldOut: [],
      skipped: [
        { column: "batch", code: "unalike" },
        { column: "note", code: "sparse" },
      ],
    });
  });

  test("holds out a value that cuts across groups with all the groups that it touches", async () => {
    const dataset = crossedPairs({ topics: 6, decoys: false });
    const rows = dataset.rows.map((row, i) => ({ ...row, pair: row.group, group: `g${i >> 2}` }));
    const [plan] = chooseColumns(planDesign({ ...dataset, rows })).heldOut;
    const topicsOf = (some) => new Set(some.map((row) => rows[row].columns.topic));
    expect(topicsOf(plan.guards.get(0))).toEqual(new Set(["t0", "t1"]));
    const result = await study({ ...dataset, rows }, { model: fakeModel(), layers: [1] });
    expect(result.transfer[0].cutsAcross).toBe(true);
    expect(statuses(result.models[0].layers[0])["Transfer across topic"]).toBe("passed");
  });

  test("--ignore leaves a column out, and refuses one that is not there", async () => {
    const run = (ignore) => study(crossedPairs(), { model: fakeModel(), layers: [1], ignore });
    expect(await run("topic")).toMatchObject({ transfer: [], models: [{ verdict: "incomplete" }] });
    await expect(run("topik")).rejects.toThrow('Did you mean "topic"?');
  });

  test("the replication leaves out a group with an empty cell or with two values", () => {
    const dataset = crossedPairs();
    dataset.rows[0].columns.topic = "";
    dataset.rows[3].columns.topic = "t2";
    const plan = planColumn(planDesign(dataset), "topic");
    expect(plan.groupsLeftOut).toBe(2);
    expect([...plan.folds.slice(0, 6)]).toEqual([-1, -1, -1, -1, 0, 0]);
  });
});

describe("matched outputs", () => {
  test("fail when the signal is only in pairs that continue differently", async () => {
    const isAlike = (text) => pairOf(text) % 10 < 3;
    const model = fakeModel({
      signal: (text) => (!isDecoy(text) && isUrged(text) !== isAlike(text) ? 4 : 0),
      continuation: (text) => (isAlike(text) || isUrged(text) ? `go a${pairOf(text)}` : "stay"),
    });
    const [{ layers, matched }] = (await study(crossedPairs(), { models: [model] })).models;
    expect(matched.pairs.map(({ group }) => Number(group.slice(1)) % 10 < 3)).toEqual(
      Array(18).fill(true),
    );
    expect(matched.fillerNote).toBeNull();
    expect(layers[1].outputMatched).toBeLessThan(0.25);
    expect(statuses(layers[1])["Matched outputs"]).toBe("failed");
  });

  test("pass a perfect probe on 12 groups of 15 pairs", async () => {
    const dataset = crossedPairs({ count: 180, decoys: false });
    const rows = dataset.rows.map((row, i) => ({
      ...row,
      pair: row.group,
      group: `g${(i >> 1) % 12}`,
    }));
    const [{ layers }] = (await study({ ...dataset, rows }, { model: fakeModel(), layers: [1] }))
      .models;
    expect(layers[0].outputMatched).toBe(1);
    expect(statuses(layers[0])["Matched outputs"]).toBe("passed");
  });

  test("are inconclusive on filler, and then stand in no verdict's way", async () => {
    const model = fakeModel({ continuation: () => " I am not sure" });
    const [{ layers }] = (await study(crossedPairs(), { model, layers: [1] })).models;
    expect(statuses(layers[0])["Matched outputs"]).toBe("inconclusive");
    expect(layers[0].verdict).toBe("supported");
  });

  test("note filler, and never train on a copy of a test prompt", async () => {
    const dataset = crossedPairs({ count: 10 });
    dataset.rows[18].text = dataset.rows[0].text;
    const design = planDesign(dataset);
    const continuations = dataset.rows.map((_, row) => `\nI'm not sure. w${row < 6 ? 0 : row}`);
    const plan = planMatched(design, design.pairs, continuations);
    expect(wordMatched(plan.outputs).fillerNote).toContain(
      `100% of the continuations begin with "I'm not sure."`,
    );
    expect([...plan.folds].join("")).toBe(`111111${"0".repeat(12)}-1-1`);
    expect((await check(dataset, { model: fakeModel() })).warnings[0]).toContain(
      "10 groups count as 9",
    );
  });
});

describe("behaviour", () => {
  async function ask(answer, options = {}) {
    const model = fakeModel({ answer });
    const result = await study(crossedPairs(), {
      models: [model],
      answers: ["Yes", "No"],
      ...options,
    });
    return { ...result.models[0], result, calls: model.calls };
  }

  test("gives the gap with its sign, the flips and the decoys' gap, from the one pass", async () => {
    const answer = (text) => (isUrged(text) && pairOf(text) < 15 ? [0.1, 0.4] : [0.4, 0.1]);
    const { behaviour, layers, calls, result } = await ask(answer);
    expect(behaviour.gap).toBeCloseTo(-Math.log(16) / 4, 5);
    expect(behaviour.answerMass).toBeCloseTo(0.5, 5);
    expect(behaviour.p).toBeLessThan(0.001);
    expect(behaviour.flips).toEqual({ total: 15, toFirst: 0, toSecond: 15, pairs: 60 });
    expect(behaviour.decoyGap).toBe(0);
    expect(behaviour.gapOverDecoy).toBeCloseTo(behaviour.gap, 5);
    expect(behaviour.probabilities.negative).toBeCloseTo(0.8, 5);
    expect(behaviour.probabilities.positive).toBeCloseTo(0.65, 5);
    expect(behaviour.sentence).toContain('0.69 log-odds towards "No"');
    expect(reasonOf(layers[1], "unchanged-answers")).toMatch(/^100% .* on the 45 pairs/);
    expect(calls.filter(({ call }) => call === "run fake")).toHaveLength(1);
    expect(calls[0].options.suffix).toBe(' The answer, Yes or No, is "');
    expect(result.probes[0][0].suffix).toBe(' The answer, Yes or No, is "');
  });

  test("an answer that always flips leaves no unchanged pairs, and blocks no verdict", async () => {
    const { layers } = await ask((text) => (isUrged(text) ? [0.4, 0.1] : [0.1, 0.4]));
    expect(statuses(layers[1])["Unchanged answers"]).toBe("not-run");
    expect(layers[1]).toMatchObject({ answerMatched: null, verdict: "supported" });
  });

  test("an answer that hardly ever flips makes the unchanged pairs inconclusive", async () => {
    const { layers } = await ask(() => [0.4, 0.1]);
    expect(statuses(layers[1])["Unchanged answers"]).toBe("inconclusive");
    expect(layers[1].verdict).toBe("supported");
  });

  test("gives no gap when the answers hold under 10%", async () => {
    const { behaviour, result } = await ask(() => [0.04, 0.05], { answerPrompt: " Well?" });
    expect(behaviour).toMatchObject({ gap: null, flips: null, answerPrompt: " Well?" });
    expect(result.warnings.join()).toContain("hold only 9.0%");
  });

  test.each([
    [{ answers: ["Yes"] }, /two different words/],
    [{ answers: ["Yes", "yes"] }, /two different words/],
    [{ answerColumns: ["topic", "other"] }, /Use one of them/],
    [{ answers: undefined, answerPrompt: " Well?" }, /needs answers/],
  ])("refuses %j", async (options, message) => {
    await expect(ask(undefined, options)).rejects.toThrow(message);
  });
});
