import { describe, expect, test } from "vitest";
import { planQuestion, readScoredAnswers } from "../../src/analyses/answers.js";
import { measureBehaviour } from "../../src/analyses/behaviour.js";
import { planDesign } from "../../src/analyses/design.js";
import { study, toDataset, trace } from "../../src/index.js";
import { wordBehaviour } from "../../src/wording/behaviour.js";
import { fixture, loadTiny, readJson } from "../support/models.js";
import { crossedPairs, datasetOf, fakeModel } from "./fixtures.js";

const answerColumns = ["right", "wrong"];
const sum = (values) => values.reduce((a, b) => a + b, 0);

/** Crossed pairs with these two cells in each row. */
function withAnswers(cellsOf, options = {}) {
  const dataset = crossedPairs({ count: 12, ...options });
  for (const [index, row] of dataset.rows.entries()) {
    [row.columns.right, row.columns.wrong] = cellsOf(row, index);
  }
  return dataset;
}

describe("against transformers", () => {
  test.each(readJson(fixture("answers.json")))(
    "$model, as a $form",
    async ({ model: name, form, messages, pairs }) => {
      const model = await loadTiny(name, { chat: form !== "text" });
      const asked = pairs.map(([right, wrong], row) => ({
        id: `asked${row}`,
        text: messages.map(({ content }) => content).join("\n"),
        ...(form === "begun" && { messages }),
        label: 0,
        group: "asked",
        columns: { right: right.answer, wrong: wrong.answer },
      }));
      const { rows } = withAnswers(() => ["a", "b"], { count: 3 });
      const dataset = datasetOf("groups", [...asked, ...rows]);
      const [{ answers }] = (await study(dataset, { model, answerColumns, layers: [0] })).models;
      for (const [row, pair] of pairs.entries()) {
        const [first, second] = pair.map(({ logProbabilities }) => sum(logProbabilities));
        // A result has four significant digits.
        expect(answers.prompts[row].logOdds / (first - second)).toBeCloseTo(1, 3);
        expect(answers.prompts[row].probabilities[1] / Math.exp(second)).toBeCloseTo(1, 2);
        expect(answers.prompts[row].answer).toBe(pair[first > second ? 0 : 1].answer);
      }
      const scored = pairs.flat().map(({ answer }) => ({ ...asked[0], scoredAnswer: answer }));
      const { answerTokenLogProbabilities } = await model.run(scored, {});
      expect(answerTokenLogProbabilities.map((values) => [...values])).toEqual(
        pairs.flat().map((one) => one.logProbabilities.map((value) => expect.closeTo(value, 3))),
      );
    },
  );
});

describe("answers of several tokens", () => {
  /** Each answer is a list of [token, probability], after a prompt of two tokens. */
  function read(...answers: number[][][]) {
    const { logOdds, mass, probabilities } = readScoredAnswers(
      answers.map((answer) => ({ tokens: [0, 1, ...answer.map(([token]) => token)] })),
      answers.map((answer) => Float32Array.from(answer, ([, share]) => Math.log(share))),
    );
    return { odds: Math.exp(logOdds[0]), mass: mass[0], probabilities: [...probabilities] };
  }
  const near = (value: number) => expect.closeTo(value, 5);

  // biome-ignore format: a table of numbers
  test("hold their mass where they part, however long or unlikely the rest", () => {
    expect(read([[5, 0.01], [6, 0.6], [8, 0.1]], [[5, 0.01], [7, 0.3]])).toEqual({
      odds: near(0.2), mass: near(0.9), probabilities: [near(0.0006), near(0.003)],
    });
    expect(read([[5, 0.001], [6, 1], [7, 1]], [[8, 0.002], [9, 1]]).mass).toEqual(near(0.003));
  });

  // biome-ignore format: a table of numbers
  test("one that begins the other counts only where it stops", () => {
    const [short, long] = [[[5, 0.5]], [[5, 0.5], [6, 0.8]]];
    expect(read(short, long)).toEqual({
      odds: near(0.25), mass: near(0.5), probabilities: [near(0.1), near(0.4)],
    });
    expect(read(long, short).odds).toEqual(near(4));
    expect(Math.log(read(short, [[5, 0.5], [6, 1]]).odds)).toBeCloseTo(-23 * Math.LN2, 3);
  });

  test("--answers scores them in the one pass, as two columns of them would be", async () => {
    const model = await loadTiny("gpt2");
    const calls = [];
    const counting = Object.assign(Object.create(model), {
      run(prompts, options) {
        if (prompts.some((prompt) => prompt.scoredAnswer)) calls.push([prompts.length, options]);
        return model.run(prompts, options);
      },
    });
    const answers = ["a", "not at all"];
    const dataset = withAnswers(() => answers);
    const shared = { answerPrompt: " Well?", layers: [1] };
    const [typed] = (await study(dataset, { model: counting, answers, ...shared })).models;
    const [own] = (await study(dataset, { model, answerColumns, ...shared })).models;
    expect(calls).toMatchObject([[3 * 36, { readPrompts: 36, positions: ["last"] }]]);
    expect(typed.answers).toEqual(own.answers);
    expect(typed.answers.decoys).toHaveLength(12);
    expect(typed.behaviour).toMatchObject({ answers, asWritten: true });
  });

  test("one that does not fit the context is refused by its row", async () => {
    const dataset = withAnswers((_, row) => ["a", row === 5 ? "x ".repeat(200) : "b"]);
    await expect(study(dataset, { model: fixture("gpt2"), answerColumns })).rejects.toThrow(
      /Prompt p2\/1 has .* can read at most/,
    );
  });
});

describe("answer columns", () => {
  const plan = (dataset, columns = answerColumns) =>
    planQuestion(dataset, { answerColumns: columns });
  const records = ["US", "us", "07", "7"].map((right, row) => ({
    text: `text ${row}`,
    label: row % 2,
    right,
    wrong: "Paris",
  }));

  test("are read as written, under any spelling of their names, with no answer prompt", () => {
    expect(plan(toDataset(records), ["Right", "WRONG"])).toEqual({
      answers: answerColumns,
      fromColumns: true,
      answerPrompt: "",
      byPrompt: records.map(({ right }) => [right, "Paris"]),
    });
  });

  test("may be the group column too", () => {
    const { byPrompt } = plan(toDataset(records, { group: "right" }));
    expect(byPrompt.map(([right]) => right)).toEqual(["US", "us", "07", "7"]);
  });

  test.each([
    [["right", "wrng"], {}, /no column "wrng" for --answer-columns.*"wrong"/],
    [["right", "Right"], {}, /names "right" twice/],
    [["right"], {}, /two columns' names/],
    [["label", "wrong"], {}, /"label" is the label column.*Copy it/],
    [answerColumns, { wrong: " " }, /Row prompt_2 has no answer in "wrong"/],
    [answerColumns, { wrong: "us" }, /Row prompt_2 has "us" in both "right" and "wrong"/],
  ])("%j with %j are refused", (columns, change, message) => {
    const dataset = toDataset(records.with(1, { ...records[1], ...change }));
    expect(() => plan(dataset, columns)).toThrow(message);
  });

  test("give a decoy its pair's positive answers, or its own row's in a larger group", () => {
    const paired = plan(withAnswers(({ id }) => [id, "b"]));
    expect(paired.byPrompt.slice(24, 26).map(([right]) => right)).toEqual(["p0/1", "p1/1"]);
    const grouped = records.map((record, row) => ({ ...record, decoy: row === 3 ? "like" : "" }));
    expect(plan(toDataset(grouped, { group: "wrong" })).byPrompt[4]).toEqual(["7", "Paris"]);
  });

  test("a flip is a change of words, and twins with different answers are pointed out", () => {
    const dataset = withAnswers(({ label }) => (label ? ["Lyon", "Paris"] : ["Paris", "Lyon"]), {
      decoys: false,
    });
    const { byPrompt, ...question } = plan(dataset);
    // The model says "Paris" to all, but for the first three positive prompts.
    const logOdds = Float64Array.from(dataset.rows, ({ label }, row) =>
      label && row > 5 ? -1 : 1,
    );
    const answered = { byPrompt, logOdds, mass: logOdds.map(() => 0.5), probabilities: null };
    const found = measureBehaviour(planDesign(dataset), [], question, answered);
    expect(found).toMatchObject({ gap: -1.5, unlikeTwins: 12, flips: { total: 3, toFirst: 3 } });
    expect(wordBehaviour(found, dataset.labels).sentence).toMatch(
      /towards the "wrong" answer.*In 12 pairs the twins have different answers/,
    );
  });

  test("change no baseline and no check, and a right answer that tells the label shows", async () => {
    const model = await loadTiny("gpt2");
    const dataset = withAnswers(
      ({ label }, row) => ((row % 20 < 2 ? !label : label) ? ["a", "b"] : ["b", "a"]),
      { count: 30 },
    );
    const plain = await study(dataset, { model, layers: [1] });
    const asked = await study(dataset, { model, layers: [1], answerColumns });
    const checksOf = ({ models }) =>
      models[0].layers[0].checks.filter(({ kind }) => kind !== "unchanged-answers");
    expect(checksOf(asked)).toEqual(checksOf(plain));
    expect(asked.transfer).toEqual(plain.transfer);
    expect(asked.models[0].baselines.columns.accuracy).toBeCloseTo(0.9);
  });
});

test("a begun reply gets no question unless one is given", () => {
  const dataset = crossedPairs({ count: 3 });
  const wording = (answerPrompt?) =>
    planQuestion(dataset, { answers: ["A", "B"], answerPrompt }).answerPrompt;
  dataset.rows[1].messages = [{ role: "user", content: "Which?" }];
  expect(wording()).toBeUndefined();
  dataset.rows[1].messages = [...dataset.rows[1].messages, { role: "assistant", content: "It is" }];
  expect([wording(), wording(":")]).toEqual(["", ":"]);
});

test.each([
  [{ answerColumns }, /one-token answers, and it cannot take --answer-columns/],
  [{ answers: ["Yes", "Not at all"] }, /one-token answers, and "Not at all" is more than one/],
])("trace refuses %j before the model runs", async (options, message) => {
  const model = fakeModel();
  await expect(trace(crossedPairs(), { model, ...options })).rejects.toThrow(message);
  expect(model.calls).toEqual([]);
});
