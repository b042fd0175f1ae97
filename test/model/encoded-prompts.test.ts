import { expect, onTestFinished, test, vi } from "vitest";
import { Vocabulary } from "../../src/model/text/vocabulary.js";
import { captureAll, fixture, loadTiny, readTensors } from "../support/models.js";

const texts = ["The cat sat.", "The dog ran"];

test("encoded prompts give the results of their texts, and are not tokenized again", async () => {
  const model = await loadTiny("gpt2");
  const random = model.withRandomWeights(1);
  onTestFinished(() => random.dispose());
  const everything = async (prompts, options) => {
    const views = [];
    await model.inspect(prompts, { ...options, onBlock: ({ after }) => views.push(after) });
    const captured = await captureAll(model, prompts, options);
    return [
      views,
      captured,
      await model.extract(prompts, options),
      await random.extract(prompts, options),
    ];
  };
  const suffix = " So";
  const expected = await everything(texts, { suffix });
  const continuations = await model.generate(texts.map((text) => text + suffix));
  const encoded = model.tokenizer.encodePrompts(texts, { suffix });
  expect(encoded.map(({ text }) => text)).toEqual(texts);

  const encode = vi.spyOn(Vocabulary.prototype, "encode");
  onTestFinished(() => encode.mockRestore());
  expect(await everything(encoded, { suffix })).toEqual(expected);
  expect(await everything(encoded, {})).toEqual(expected);
  expect(await model.generate(encoded)).toEqual(continuations);
  expect(model.tokenizer.encodePrompts(encoded)[1]).toBe(encoded[1]);
  expect(encode).not.toHaveBeenCalled();
});

test("any other object with tokens is read by its text", async () => {
  const [model, other] = [await loadTiny("gpt2"), await loadTiny("neox")];
  const edited = Object.assign(model.tokenizer.encodePrompts(["Hi"])[0], { text: texts[0] });
  const [foreign] = other.tokenizer.encodePrompts(texts);
  const expected = await model.extract([texts[0]]);
  for (const prompt of [{ id: "a", text: texts[0], tokens: [1] }, foreign, edited]) {
    expect(await model.extract([prompt])).toEqual(expected);
  }
});

test("encoded prompts keep their suffix, and must leave room for new tokens", async () => {
  const model = await loadTiny("gpt2");
  const encoded = model.tokenizer.encodePrompts(texts, { suffix: " So" });
  await expect(model.extract(encoded, { suffix: "" })).rejects.toThrow(/" So".*prompt #1.*suffix/);
  await expect(model.extract([...encoded, "Hi"])).rejects.toThrow(/#1 and #3 have different/);
  await expect(model.generate(encoded, { tokens: 95 })).rejects.toThrow(/95 more to generate/);
});

test("embeddings are the stored rows, without positions", async () => {
  const model = await loadTiny("gpt2");
  const { width } = model.info;
  const { values } = (await readTensors(fixture("gpt2/model.safetensors")))[
    "transformer.wte.weight"
  ];
  const tokens = [7, 300, 7, 0];
  const rows = tokens.flatMap((token) => [...values.subarray(token * width, (token + 1) * width)]);
  expect([...(await model.embeddings(tokens))]).toEqual(rows);
  await expect(model.embeddings([301])).rejects.toThrow(/token ids below 301/);
});
