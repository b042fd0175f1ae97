import { describe, expect, onTestFinished, test, vi } from "vitest";
import { rowOf } from "../../src/model/rows.js";
import * as memoryPlan from "../../src/model/weights/memory-plan.js";
import { loadAddon } from "../../src/native/load.js";
import { captureAll, loadTiny, reference, TINY_MODELS, worstError } from "../support/models.js";

const SITES = ["resid_pre", "resid_mid", "resid_post", "attn_out", "mlp_out", "final_norm"];

const upToStop = (model, tokens) => {
  const end = tokens.findIndex((token) => model.tokenizer.settings.stops.includes(token));
  return model.tokenizer.decode(end < 0 ? tokens : tokens.slice(0, end));
};

describe.each(TINY_MODELS)("%s against transformers", async (name) => {
  const { prompts, tokens, continuations, steeredContinuation, tensor } = await reference(name);
  const sites = SITES.filter((site) => tensor(`0.${site}`));

  test("tokens", async () => {
    const { tokenizer } = await loadTiny(name);
    expect(tokenizer.encodePrompts(prompts).map((prompt) => prompt.tokens)).toEqual(tokens);
  });

  test.each(sites)("%s at every token", async (site) => {
    const model = await loadTiny(name);
    for (const [p, values] of (await captureAll(model, prompts, { site })).entries()) {
      expect(worstError(values, tensor(`${p}.${site}`), model.info.width)).toBeLessThan(1e-4);
    }
  });

  test.each(sites)("%s at the last token alone is the same", async (site) => {
    const model = await loadTiny(name, { precision: "q16" });
    const { width } = model.info;
    const all = await captureAll(model, prompts, { site });
    const { values, layers } = await model.extract(prompts, { site });
    const lastTokens = all.flatMap((rows, p) =>
      layers.flatMap((_, layer) => {
        const end = (layer + 1) * tokens[p].length * width;
        return [...rows.subarray(end - width, end)];
      }),
    );
    expect([...values]).toEqual(lastTokens);
  });

  const cases = loadAddon().levels.flatMap((level) => [
    [level, "f32", 1e-4],
    [level, "q16", 1e-2],
    [level, "q8", 1e-1],
  ]);
  test.each(cases)("the %s kernels in %s", async (level, precision, limit) => {
    vi.stubEnv("RESIDPROBE_KERNELS", level);
    const model = await loadTiny(name, { precision });
    for (const [p, values] of (await captureAll(model, prompts)).entries()) {
      expect(worstError(values, tensor(`${p}.resid_post`), model.info.width)).toBeLessThan(limit);
    }
  });

  test("greedy continuations", async () => {
    const model = await loadTiny(name);
    expect(await model.generate(prompts)).toEqual(continuations.map((ids) => upToStop(model, ids)));
  });

  test("a prompt's results are the same alone as in a batch", async () => {
    const model = await loadTiny(name, { precision: "q16" });
    const options = { positions: ["mean", "generated"], tokens: 15, generate: { tokens: 15 } };
    const together = await model.run(prompts, options);
    for (const [p, prompt] of prompts.entries()) {
      const alone = await model.run([prompt], options);
      expect(alone.continuations).toEqual([together.continuations[p]]);
      for (const [at, { values }] of alone.residuals.entries()) {
        expect(rowOf(together.residuals[at].values, p, values.length)).toEqual(values);
      }
    }
  });

  test("an output matrix that is streamed changes no result", async () => {
    const options = { generate: { tokens: 15 }, nextTokens: [7, 290], tokenLogProbabilities: {} };
    const expected = await (await loadTiny(name, { precision: "q16" })).run(prompts, options);
    const plan = { batchSlots: 70, residentBlocks: 1, keepsUnembedding: false };
    const planned = vi.spyOn(memoryPlan, "planMemory").mockReturnValue(plan);
    onTestFinished(() => planned.mockRestore());
    const tight = await loadTiny(name, { precision: "q16" });
    expect(await tight.run(prompts, options)).toEqual(expected);
    expect(planned).toHaveBeenCalled();
  });

  test("with random weights, every gain is 1", async () => {
    const random = (await loadTiny(name)).withRandomWeights(1);
    onTestFinished(() => random.dispose());
    const { values } = await random.extract([prompts[0]], { site: "final_norm" });
    expect(Math.hypot(...values) / Math.sqrt(values.length)).toBeCloseTo(1, 1);
  });

  test("the logit lens at the last layer gives the model's own logits", async () => {
    const model = await loadTiny(name);
    const { values } = await model.extract(prompts, { layers: [2] });
    for (const [p, logits] of (await model.logits(values)).entries()) {
      expect(worstError(logits, tensor(`${p}.logits`))).toBeLessThan(1e-4);
    }
  });

  test("next-token probabilities", async () => {
    const model = await loadTiny(name);
    const { logProbabilities } = await model.run(prompts, { nextTokens: [7, 120] });
    const logits = tensor("1.logits");
    const total = Math.log(logits.reduce((sum, logit) => sum + Math.exp(logit), 0));
    expect(logProbabilities[2]).toBeCloseTo(logits[7] - total, 3);
    expect(logProbabilities[3]).toBeCloseTo(logits[120] - total, 3);
  });

  test("each token's log-probability, in one pass with residuals and continuations", async () => {
    const model = await loadTiny(name);
    const others = { positions: ["last"], layers: [0], generate: { tokens: 3, prompts: 1 } };
    const result = await model.run(prompts, { ...others, tokenLogProbabilities: {} });
    expect({ ...result, tokenLogProbabilities: [] }).toEqual(await model.run(prompts, others));
    expect(result.tokenLogProbabilities).toHaveLength(prompts.length);
    for (const [p, values] of result.tokenLogProbabilities.entries()) {
      expect(values[0]).toBe(0);
      expect(worstError(values, tensor(`${p}.token_log_probabilities`))).toBeLessThan(1e-4);
    }
    const first = await model.run(prompts, { tokenLogProbabilities: { prompts: 1 } });
    expect(first.tokenLogProbabilities).toEqual(result.tokenLogProbabilities.slice(0, 1));
  });

  test("a hook that adds a vector at every token", async () => {
    const model = await loadTiny(name);
    const vector = tensor("steer.vector");
    const edit = ({ prompt, values }) => {
      if (prompt === 0) values.set(values.map((value, i) => value + vector[i % vector.length]));
    };
    const { residuals, continuations: texts } = await model.run(prompts, {
      positions: ["last"],
      generate: { tokens: 15 },
      hook: { layers: [1], tokens: "all", edit },
    });
    const steered = residuals[0].values.subarray(0, 3 * vector.length);
    expect(worstError(steered, tensor("steer.resid_post"), vector.length)).toBeLessThan(1e-4);
    const expected = [steeredContinuation, ...continuations.slice(1)];
    expect(texts).toEqual(expected.map((ids) => upToStop(model, ids)));
  });

  test("a hook that patches one copy's last token", async () => {
    const model = await loadTiny(name);
    const plain = await model.extract(prompts.slice(0, 1));
    const twin = await model.extract([prompts[1]], { layers: [0] });
    const edit = ({ prompt, values }) => prompt === 1 && values.set(twin.values);
    const { values } = await model.extract([prompts[0], prompts[0]], {
      hook: { layers: [0], tokens: "last", edit },
    });
    expect(values.slice(0, plain.values.length)).toEqual(plain.values);
    const patched = values.subarray(plain.values.length);
    expect(worstError(patched, tensor("patch.resid_post"), model.info.width)).toBeLessThan(1e-4);
  });

  test("heads, patterns and values, and how they add up", async () => {
    const model = await loadTiny(name);
    const projections = await Promise.all([0, 1, 2].map((layer) => model.headWeights(layer)));
    let views = 0;
    const onBlock = ({
      layer,
      prompt,
      heads,
      pattern,
      attentionOut,
      valuesOf,
      token,
      writeScale,
    }) => {
      const part = (key, { length }) =>
        tensor(`${prompt}.${key}`).subarray(layer * length, (layer + 1) * length);
      expect(worstError(heads, part("heads", heads))).toBeLessThan(1e-4);
      expect(worstError(pattern, part("pattern", pattern))).toBeLessThan(1e-4);

      const headWidth = heads.length / model.info.heads;
      const mixed = heads.map((_, i) => {
        const head = Math.floor(i / headWidth);
        const values = valuesOf(head).filter((_, at) => at % headWidth === i % headWidth);
        return values.reduce((sum, value, t) => sum + value * pattern[head * (token + 1) + t], 0);
      });
      expect(worstError(mixed, heads)).toBeLessThan(1e-5);

      const { weights, bias } = projections[layer];
      const written = bias.map(
        (b, o) =>
          writeScale * heads.reduce((sum, z, i) => sum + z * weights[o * heads.length + i], b),
      );
      expect(worstError(written, attentionOut)).toBeLessThan(1e-5);
      views++;
    };
    await model.inspect(prompts, { onBlock });
    expect(views).toBe(3 * prompts.length);
  });

  test("replacing one head", async () => {
    const model = await loadTiny(name);
    const after = [];
    await model.inspect([prompts[0], prompts[0]], {
      replaceHeads: (layer, prompt) =>
        layer === 1 && prompt === 1 ? new Map([[1, tensor("ablate.vector")]]) : undefined,
      onBlock: (view) => view.prompt === 1 && after.push(...view.after),
    });
    expect(worstError(after, tensor("ablate.resid_post"), model.info.width)).toBeLessThan(1e-4);
  });
});
