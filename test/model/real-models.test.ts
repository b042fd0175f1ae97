import { beforeAll, describe, expect, test } from "vitest";
import { pullModel } from "../../src/hub/index.js";
import { loadTokenizer } from "../../src/model/describe.js";
import { errorsOf, fixture, load, readJson, readTensors, worstError } from "../support/models.js";

const MODELS = ["gpt2", "distilgpt2", "pythia-70m", "pythia-160m", "smollm2-135m-instruct"];

describe.each(MODELS)("%s against transformers", async (name) => {
  const expected = readJson(fixture(`real/${name}.json`));
  const residuals = (await readTensors(fixture(`real/${name}.safetensors`))).resid_post.values;
  beforeAll(() => pullModel(name, {}));

  test("tokens, with the model's default start token or template", async () => {
    const tokenizer = await loadTokenizer(name);
    const encoded = tokenizer.encodePrompts(expected.prompts);
    expect(encoded.map(({ tokens }) => tokens)).toEqual(expected.tokens);
    const own = encoded.map(({ tokens, textStart, textEnd }) => tokens.slice(textStart, textEnd));
    expect(own.map((tokens) => tokenizer.decode(tokens))).toEqual(expected.prompts);
  });

  test("awkward text stays text, unless control tokens are asked for", async () => {
    const asText = await loadTokenizer(name);
    const asControl = await loadTokenizer(name, { controlTokens: true });
    for (const { text, plain, control } of expected.encodings) {
      expect(asText.encode(text), text).toEqual(plain);
      expect(asControl.encode(text), text).toEqual(control);
    }
  });

  test("f32 residuals and continuations", async () => {
    const model = await load(name, { precision: "f32" });
    const result = await model.run(expected.prompts, {
      positions: ["last"],
      generate: { tokens: 15 },
    });
    const limit = name.startsWith("pythia") ? 3e-3 : 1e-4;
    expect(worstError(result.residuals[0].values, residuals, model.info.width)).toBeLessThan(limit);
    // A near tie between two tokens may fall either way.
    const clear = (_, prompt) => expected.leastLeads[prompt] > 0.01;
    expect(result.continuations.filter(clear)).toEqual(expected.continuations.filter(clear));
  });

  test.each([
    ["q16", 0.0015, 0.01],
    ["q8", 0.025, 0.1],
  ])("%s residuals", async (precision, median, worst) => {
    const model = await load(name, { precision });
    const errors = errorsOf(
      (await model.extract(expected.prompts)).values,
      residuals,
      model.info.width,
    );
    expect(errors[errors.length >> 1]).toBeLessThan(median);
    expect(errors.at(-1)).toBeLessThan(worst);
  });
});

test("a prompt gives the same values alone, in any batch and on any number of threads", async () => {
  const long = "The ferry leaves at dawn, and the road is slower but cheaper. ".repeat(3);
  const run = async (prompts, options) => {
    const model = await load("pythia-70m", options);
    const result = await model.run(prompts, { positions: ["last"], generate: { tokens: 15 } });
    const size = result.residuals[0].values.length / prompts.length;
    const at = prompts.indexOf("Hi");
    return [result.residuals[0].values.slice(at * size, (at + 1) * size), result.continuations[at]];
  };
  const alone = await run(["Hi"], { threads: 1 });
  expect(await run(["Hi", long], { threads: 2 })).toEqual(alone);
  expect(await run([long, `Hi ${long}`, "Hi"], { threads: 64 })).toEqual(alone);
});

test("GPT-2 reads 1,024 tokens, and refuses more with the row's id and the counts", async () => {
  const model = await load("gpt2", { bos: false });
  const words = (count) => [{ id: "row_7", text: " word".repeat(count) }];
  expect((await model.extract(words(1024), { layers: [0] })).shape).toEqual([1, 1, 768]);
  await expect(model.extract(words(1025))).rejects.toThrow(/row_7 has 1025 tokens.*at most 1024/);
  await expect(model.generate(words(1020))).rejects.toThrow(/row_7 has 1020 tokens and 15 more/);
  await expect(model.extract(words(0))).rejects.toThrow(/row_7 is empty/);
  await expect(model.extract(words(6e6))).rejects.toThrow(/row_7 has 30000000 characters/);
});

test("token views join byte fragments into whole characters", async () => {
  const tokenizer = await loadTokenizer("gpt2");
  const text = "I agree 👍🏽 日本語";
  const views = tokenizer.view(tokenizer.encode(text)).map((view) => view.text);
  expect(views.join("")).toBe(text);
  expect(views.length).toBeGreaterThan(5);
  expect(() => tokenizer.encodePrompts(["cut \ud83d"])).toThrow(/#1.*lone surrogate/);
});

// The ids are the Rust tokenizer's.
test.each([
  [
    "gpt2",
    "a \ufeffb \u0085c\u0085\u0085 d",
    [64, 27332, 119, 123, 65, 220, 126, 227, 66, 126, 227, 126, 227, 288],
  ],
  ["smollm2-135m-instruct", "  ٣", [256, 164, 113]],
])("%s splits %j as the Rust tokenizer does", async (name, text, tokens) => {
  expect((await loadTokenizer(name)).encode(text)).toEqual(tokens);
});
