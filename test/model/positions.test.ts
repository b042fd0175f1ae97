import { describe, expect, test } from "vitest";
import { SITES } from "../../src/model/readout.js";
import { meanOfRows } from "../../src/model/rows.js";
import { alteredModel, fixture, load, loadTiny, readJson, worstError } from "../support/models.js";

const { conversations, positions } = readJson(fixture("conversations.json"));
const chat = (options = {}) => loadTiny("llama", { chat: true, ...options });

test.each(Object.keys(positions))("%s is the mean that transformers gives", async (position) => {
  const model = await chat();
  const tokens = position === "generated" ? 4 : undefined;
  const { values } = await model.extract([conversations[0]], { position, tokens } as never);
  expect(worstError(values, positions[position], model.info.width)).toBeLessThan(1e-4);
});

describe("generated", () => {
  const prompts = ["The cat sat", "The cat sat on the mat", "Is it late?"];

  test.each(SITES)("at %s, it is the mean over a second pass's continuation", async (site) => {
    const model = await loadTiny("gpt2");
    const read = { site, layers: [-1] };
    const run = await model.run(prompts, {
      ...read,
      positions: ["generated", "last"],
      tokens: 3,
      generate: { tokens: 6 },
    });
    expect(run.continuations).toEqual(await model.generate(prompts, { tokens: 6 }));
    expect(run.residuals[1].values).toEqual((await model.extract(prompts, read)).values);
    const longer = model.tokenizer.encodePrompts(prompts);
    for (const [at, { tokens }] of longer.entries()) tokens.push(...run.generatedTokens[at]);
    const again = await model.extract(longer, { ...read, position: "-3:" });
    expect(run.residuals[0]).toMatchObject({ tokens: 3, values: again.values });
  });

  test("it ends before a stop token, which is read only if nothing else is written", async () => {
    const plain = await loadTiny("gpt2");
    const read = { position: "generated", tokens: 5 } as const;
    const [written] = (await plain.run([prompts[2]], { positions: ["generated"] })).generatedTokens;
    const firstNew = written.findIndex((token) => token !== written[0]);
    for (const stop of [0, firstNew]) {
      const folder = await alteredModel("gpt2", { config: { eos_token_id: written[stop] } });
      const model = await load(folder, { precision: "f32", bos: false });
      const whole = await plain.extract([prompts[2]], { ...read, tokens: Math.max(1, stop) });
      expect((await model.extract([prompts[2]], { ...read, tokens: 15 })).values).toEqual(
        whole.values,
      );
    }
  });

  test("stored results give the same means, and keep each length apart", async () => {
    const [stored, fresh] = [await loadTiny("gpt2", { cache: true }), await loadTiny("gpt2")];
    await stored.generate(prompts, { tokens: 3 });
    for (const tokens of [3, 5, 3]) {
      const read = { position: "generated", tokens } as const;
      expect(await stored.extract(prompts, read)).toEqual(await fresh.extract(prompts, read));
    }
  });
});

describe("mark", () => {
  test.each([
    ["The [[cat]] sat", "The cat"],
    ["[[The cat ]]sat", "The cat"],
    ["The a[[[cat]]] sat", "The a[cat]"],
  ])("%s reads the span's last token, without the brackets", async (marked, upToMark) => {
    const model = await loadTiny("gpt2");
    const { values } = await model.extract([marked], { position: "mark" });
    expect(values).toEqual((await model.extract([upToMark])).values);
  });

  test("it may lie in any turn, and brackets are text at other positions", async () => {
    const { tokenizer } = await chat();
    const [asked, reply] = conversations[0];
    const messages = [{ ...asked, content: "  Is [[it]] late?" }, reply];
    const [{ tokens, mark }] = tokenizer.encodePrompts([messages], { marks: true });
    expect(tokens).toEqual(tokenizer.encodePrompts([conversations[0]])[0].tokens);
    expect(tokenizer.decode(tokens.slice(0, mark + 1))).toMatch(/Is it$/);
    expect(tokenizer.decode(tokenizer.encodePrompts([messages])[0].tokens)).toContain("[[it]]");
  });
});

test("all gives every token, with the ids and each prompt's offset", async () => {
  const model = await chat();
  const prompts = ["Hi", conversations[0]];
  const all = await model.extract(prompts, { position: "all", layers: [-1] });
  const [first, second] = model.tokenizer.encodePrompts(prompts).map(({ tokens }) => tokens);
  expect([...all.tokens]).toEqual([...first, ...second]);
  expect([...all.offsets]).toEqual([0, first.length, first.length + second.length]);
  const { width } = model.info;
  const own = all.values.subarray((first.length + 1) * width);
  expect(worstError(meanOfRows(own, width), positions["1:"].slice(-width))).toBeLessThan(1e-4);
});

test("shared turns and an answer's prompt are computed once", async () => {
  const model = await chat();
  const prompts = ["late", "early"].map((scoredAnswer) => ({
    messages: conversations[0],
    scoredAnswer,
  }));
  const [late, early] = model.tokenizer.encodePrompts(prompts);
  let computed = 0;
  const { answerLogProbabilities, tokenLogProbabilities } = await model.run(prompts, {
    tokenLogProbabilities: { prompts: 1 },
    onBlock: ({ tokens }) => (computed = tokens),
  });
  expect(computed).toBeLessThanOrEqual(late.tokens.length + early.tokens.length - late.answerStart);
  const sum = tokenLogProbabilities[0].subarray(late.answerStart).reduce((a, b) => a + b);
  expect(answerLogProbabilities[0]).toBeCloseTo(sum, 5);
  expect((await model.run(prompts, {})).answerLogProbabilities).toEqual(answerLogProbabilities);
});

test.each([
  [{ position: "reply" }, "Hi", /#1 has no turn by the assistant/],
  [{ position: "mark" }, "Hi", /#1 has no marked spans/],
  [{ position: "mark" }, "[[a]] [[b]]", /#1 has 2 marked spans/],
  [{ position: "mark" }, "a [[ ]]", /nothing between/],
  [{ position: "50:" }, "Hi", /no position 50:/],
  [{ position: "1:2:3" }, "Hi", /a range such as -4:/],
  [{ position: "generated", tokens: 96 }, "Hi", /96 more to generate/],
  [{ tokens: 4 }, "Hi", /needs --position generated/],
  [{ layers: [-4] }, "Hi", /from 0 to 2, or from -1/],
])("%j is refused for %s", async (options, prompt, message) => {
  await expect((await chat()).extract([prompt], options as never)).rejects.toThrow(message);
});
