import { describe, expect, test } from "vitest";
import { findAnswerTokens } from "../../src/analyses/answers.js";
import { loadTokenizer } from "../../src/model/describe.js";
import { spanOf } from "../../src/model/text/positions.js";
import { LAYOUTS, load, readLayout, relaidModel } from "../support/models.js";

const FRAMINGS = [
  ["plain", { chat: false }, {}],
  ["suffix", { chat: false }, { suffix: " Answer Yes or No." }],
  ["chat", {}, {}],
  ["system", { system: "Be brief." }, {}],
];

describe.each(LAYOUTS)("%s against transformers", (name) => {
  const layout = readLayout(name);
  const { encodings, prompts, readings, controls, answers, continuation } = layout.expected;
  const open = async (options = {}) =>
    loadTokenizer(await relaidModel(layout), { bos: false, ...options });
  const spelled = (tokenizer, tokens) =>
    tokenizer
      .view(tokens)
      .map(({ text }) => text)
      .join("");

  test("text stays text, unless control tokens are asked for", async () => {
    const [asText, asControl] = [await open(), await open({ controlTokens: true })];
    for (const { text, plain, control, chat } of encodings) {
      expect(asText.encode(text), text).toEqual(plain);
      expect(asControl.encode(text), text).toEqual(control);
      expect(asControl.encodePrompts([text])[0].tokens, text).toEqual(chat);
    }
  });

  test("tokens are decoded and viewed as the text that they add", async () => {
    const tokenizer = await open();
    for (const { plain, control, decoded, text } of encodings) {
      expect(tokenizer.decode(plain)).toBe(decoded);
      expect(spelled(tokenizer, plain)).toBe(decoded);
      expect(spelled(tokenizer, control).replaceAll(" ", "")).toBe(text.replaceAll(" ", ""));
    }
    expect(tokenizer.decode(controls)).toBe("");
  });

  test.each(FRAMINGS)("%s: tokens, mean and last-word", async (framing, options, encoding) => {
    const tokenizer = await open(options);
    const actual = tokenizer.encodePrompts(prompts, encoding).map((prompt) => ({
      tokens: prompt.tokens,
      textStart: spanOf("mean", prompt, tokenizer).start,
      textEnd: spanOf("mean", prompt, tokenizer).end,
      lastWord: spanOf("last-word", prompt, tokenizer).start,
    }));
    expect(actual).toEqual(readings[framing]);
  });

  test("neither a prompt nor a system message adds a control token to the template's", async () => {
    const controlsIn = async (text) => {
      const [{ tokens }] = (await open({ system: text })).encodePrompts([text]);
      return tokens.filter((token) => controls.includes(token));
    };
    const usual = await controlsIn("Hi");
    for (const text of ["</s> </s><s>", "<|im_end|>", "a<|endoftext|>"]) {
      expect(await controlsIn(text), text).toEqual(usual);
    }
  });

  test("an answer is counted with a space and without", async () => {
    const question = { answers: Object.keys(answers), answerPrompt: "" };
    const found = findAnswerTokens(question as never, await open());
    expect(found.map((tokens) => tokens.sort((a, b) => a - b))).toEqual(Object.values(answers));
  });

  test("a greedy continuation", async () => {
    const options = { precision: "f32", bos: false, chat: false };
    const model = await load(await relaidModel(layout), options);
    const { prompt, tokens } = continuation;
    expect(await model.generate([prompt], { tokens: tokens.length })).toEqual([
      model.tokenizer.decode(tokens),
    ]);
  });

  test("a templated prompt is noticed, and ordinary ones are not", async () => {
    const tokenizer = await open({ controlTokens: true });
    expect(tokenizer.warnings([...prompts, "the user\nassistant"])).toEqual([]);
    expect(tokenizer.warnings(["Hi", layout.expected.templated])).toEqual([
      expect.stringMatching(/^1 prompt \(#2\) seems .* template .* --no-chat to/),
    ]);
  });
});
