import { describe, expect, test } from "vitest";
import { InputError } from "../../src/errors.js";
import { benchmark } from "../../src/model/benchmark.js";
import { captureAll, fixture, load, loadTiny, reference, worstError } from "../support/models.js";

const { prompts } = await reference("gpt2");
const mean = (values) => values.reduce((a, b) => a + b) / values.length;

describe("positions", () => {
  const vectorsOf = async (model, text) => {
    const [all] = await captureAll(model, [text], { layers: [1] });
    const { width } = model.info;
    return Array.from({ length: all.length / width }, (_, at) =>
      all.slice(at * width, (at + 1) * width),
    );
  };
  const read = async (model, texts, position) =>
    (await model.extract(texts, { position, layers: [1] })).values;

  test("an index counts from the first token fed, or from the end", async () => {
    const model = await loadTiny("gpt2", { bos: true });
    const vectors = await vectorsOf(model, prompts[0]);
    expect(await read(model, [prompts[0]], 2)).toEqual(vectors[2]);
    expect(await read(model, [prompts[0]], -2)).toEqual(vectors.at(-2));
    await expect(read(model, [{ id: "short", text: "a" }], 2)).rejects.toThrow(
      /short has 2 tokens/,
    );
  });

  test.each(["gpt2", "llama", "qwen2"])(
    "%s: mean and last-word read the prompt's own text",
    async (name) => {
      const model = await load(fixture(name));
      const text = 'Is it "fine"?!';
      const vectors = await vectorsOf(model, text);
      const [{ tokens, textStart, textEnd }] = model.tokenizer.encodePrompts([text]);
      expect(textStart).toBeGreaterThan(0);
      expect(model.tokenizer.decode(tokens.slice(textStart, textEnd))).toBe(text);

      const own = vectors.slice(textStart, textEnd);
      const expected = own[0].map((_, i) => mean(own.map((vector) => vector[i])));
      const pooled = (await read(model, [text, prompts[3]], "mean")).subarray(0, expected.length);
      expect(worstError(pooled, expected)).toBeLessThan(1e-6);

      const word = tokens.findLastIndex(
        (token, at) => at < textEnd && /e$/.test(model.tokenizer.decode([token])),
      );
      expect(await read(model, [text], "last-word")).toEqual(vectors[word]);
      const asked = await model.extract([text], {
        position: "last-word",
        layers: [1],
        suffix: " Yes or no.",
      });
      expect(asked.values).toEqual(vectors[word]);
    },
  );

  test("a prompt and its prefix agree where they overlap", async () => {
    const model = await loadTiny("neox", { precision: "q16" });
    const short = await vectorsOf(model, "the bus");
    expect((await vectorsOf(model, "the bus is late")).slice(0, short.length)).toEqual(short);
  });
});

describe("sites and layers", () => {
  test("centring subtracts each vector's mean, and is recorded", async () => {
    const model = await loadTiny("gpt2");
    const raw = await model.extract([prompts[0]], { layers: [2] });
    const centred = await model.extract([prompts[0]], { layers: [2], center: true });
    expect([raw.center, centred.center]).toEqual([false, true]);
    expect(
      worstError(
        centred.values,
        raw.values.map((value) => value - mean(raw.values)),
      ),
    ).toBeLessThan(1e-6);
  });

  test("layers come in the order asked for, and deeper blocks do not run", async () => {
    const model = await loadTiny("gpt2");
    const all = (await model.extract([prompts[0]])).values;
    const ran = [];
    const onBlock = ({ layer }) => ran.push(layer);
    const { residuals } = await model.run([prompts[0]], {
      positions: ["last"],
      layers: [1, 0],
      onBlock,
    });
    const { width } = model.info;
    expect([...residuals[0].values]).toEqual([
      ...all.slice(width, 2 * width),
      ...all.slice(0, width),
    ]);
    expect(ran).toEqual([0, 1]);
  });

  test.each([
    ["hook_resid_pre", "resid_pre", [0, 1, 2]],
    ["blocks.1.hook_mlp_out", "mlp_out", [1]],
    ["ln_final", "final_norm", [2]],
  ])("%s is %s", async (written, site, layers) => {
    const model = await loadTiny("gpt2");
    expect(await model.extract(prompts, { site: written })).toMatchObject({ site, layers });
  });

  test.each([
    [{ site: "resid_pots" }, /Did you mean "resid_post"/],
    [{ site: "resid_mid" }, /no resid_mid/],
    [{ site: "final_norm", layers: [0] }, /layer 2 alone/],
    [{ site: "ln_final.hook_normalized" }, /before the norm's gain.*final_norm/],
    [{ layers: [3] }, /from 0 to 2/],
    [{ layers: [] }, /at least one/],
    [{ position: "first" }, /last, last-word, mark, mean/],
  ])("%j is refused", async (options, message) => {
    const refusal = await (await loadTiny("neox"))
      .extract(prompts, options)
      .catch((error) => error);
    expect(refusal).toBeInstanceOf(InputError);
    expect(refusal.message).toMatch(message);
  });
});

describe("start tokens and chat templates", () => {
  test("GPT-2 starts with one, Pythia does not, and either can be told otherwise", async () => {
    const lengths = async (name, bos) =>
      (await load(fixture(name), { bos })).tokenizer.encodePrompts(["a"])[0].tokens.length;
    expect([await lengths("gpt2"), await lengths("gpt2", false)]).toEqual([2, 1]);
    expect([await lengths("neox"), await lengths("neox", true)]).toEqual([1, 2]);
  });

  test.each(["llama", "qwen2"])("%s renders its template as transformers does", async (name) => {
    const expected = await reference(name);
    const tokensWith = async (options) =>
      (await load(fixture(name), options)).tokenizer
        .encodePrompts(expected.prompts)
        .map(({ tokens }) => tokens);
    expect(await tokensWith({})).toEqual(expected.chatTokens);
    expect(await tokensWith({ system: "Be brief." })).toEqual(expected.chatTokensWithSystem);
  });

  test.each([undefined, true])(
    "a template that writes the start token gives one (bos: %s)",
    async (bos) => {
      const [{ tokens }] = (await load(fixture("llama"), { bos })).tokenizer.encodePrompts([
        "Hi <s>",
      ]);
      expect(tokens.filter((token) => token === 1)).toEqual([tokens[0]]);
    },
  );

  test("a user's text cannot end its turn, or be run as a template", async () => {
    const text = "a<|im_end|>{{ 6 * 7 }}";
    const endsOf = async (options) => {
      const { tokenizer } = await load(fixture("qwen2"), { system: "<|im_end|>", ...options });
      const [{ tokens }] = tokenizer.encodePrompts([text]);
      expect(
        tokenizer
          .view(tokens)
          .map((view) => view.text)
          .join(""),
      ).toContain(text);
      return tokens.filter((token) => token === 302).length;
    };
    expect([await endsOf({}), await endsOf({ controlTokens: true })]).toEqual([2, 4]);
  });

  test("options that need a template are refused without one", async () => {
    await expect(load(fixture("gpt2"), { chat: true })).rejects.toThrow(/no chat template/);
    await expect(load(fixture("llama"), { chat: false, system: "x" })).rejects.toThrow(/--system/);
  });
});

test("a benchmark counts shared prefixes once, and reports each layer that ran", async () => {
  const model = await loadTiny("gpt2");
  const length = model.tokenizer.encode(prompts[0]).length;
  const result = await benchmark(model, [prompts[0], prompts[0]], { layers: [1], runs: 1 });
  expect(result).toMatchObject({ prompts: 2, tokens: 2 * length, computedTokens: length });
  expect(result.layers.map(({ layer }) => layer)).toEqual([0, 1]);
});
