import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { study, toDataset } from "../../src/index.js";
import { ENGINE_VERSION } from "../../src/model/pass/result-cache.js";
import { Runtime } from "../../src/model/pass/runtime.js";
import { PAIRS } from "../cli/support.js";
import {
  alteredModel,
  fixture,
  load,
  loadTiny,
  reference,
  scratchFolder,
} from "../support/models.js";

const { prompts } = await reference("gpt2");
const many = Array.from({ length: 400 }, (_, index) => `${index} ${prompts[index % 4]}`);

describe("misuse", () => {
  test("overlapping calls take leases", async () => {
    const model = await loadTiny("llama");
    const call = (text, index) => (index % 2 ? model.extract([text]) : model.generate([text]));
    const together = await Promise.all(prompts.map(call));
    for (const [index, text] of prompts.entries())
      expect(await call(text, index)).toEqual(together[index]);
  });

  test("a callback that throws, or an abort, ends only its own call", async () => {
    const model = await loadTiny("gpt2", { keepWeights: false });
    const expected = await model.extract(prompts);
    const fail = () => {
      throw new RangeError("mine");
    };
    await expect(model.capture(prompts, { onResidual: fail })).rejects.toThrow("mine");
    await expect(model.capture(prompts, { onResidual: async () => fail() })).rejects.toThrow(
      "mine",
    );
    await expect(
      model.generate(prompts, { hook: { layers: [1], tokens: "all", edit: fail } }),
    ).rejects.toThrow("mine");

    const controller = new AbortController();
    const onProgress = ({ done }) => done > 0 && setImmediate(() => controller.abort());
    await expect(
      model.generate(many, { signal: controller.signal, onProgress }),
    ).rejects.toMatchObject({ name: "AbortError" });
    expect(await model.extract(prompts)).toEqual(expected);
  });

  test("disposing stops running, waiting and later calls", async () => {
    const model = await loadTiny("gpt2");
    const running = model.capture(many, { onResidual: () => model.dispose() });
    const outcomes = await Promise.allSettled([running, model.extract(many)]);
    expect(outcomes.map(({ reason }) => reason.message)).toEqual(
      Array(2).fill("The model has been disposed of."),
    );
    await expect(model.extract(prompts)).rejects.toThrow(/disposed/);
  });

  test("a callback that uses its own model gets an error, not a deadlock", async () => {
    const model = await loadTiny("gpt2");
    await expect(
      model.capture(prompts, { onResidual: () => model.extract(prompts) }),
    ).rejects.toThrow(/callback cannot use/);
  });

  test.each([[null], ["text"], [[7]], [[null]], [[{ id: "x" }]]])(
    "prompts of %j are refused",
    async (bad) => {
      await expect((await loadTiny("gpt2")).extract(bad)).rejects.toMatchObject({
        name: "InputError",
      });
    },
  );

  test("no prompts give no residuals", async () => {
    expect((await (await loadTiny("gpt2")).extract([])).shape[0]).toBe(0);
  });

  test.each([
    ["the process exits", "WORK; process.exit(0)"],
    [
      "a worker is terminated",
      "const worker = new Worker(IN_WORKER, { eval: true }); worker.on('message', () => worker.terminate())",
    ],
  ])("it is safe when %s with work pending", (_, script) => {
    const url = new URL("../../dist/model/load.js", import.meta.url).href;
    const work = `import(${JSON.stringify(url)}).then(async ({ loadModel }) => {
      const model = await loadModel(${JSON.stringify(fixture("gpt2"))}, { cache: false });
      const texts = Array.from({ length: 3000 }, (_, i) => i + " is a long way down the road");
      await new Promise((resolve) => model.generate(texts, { onProgress: ({ done }) => done && setImmediate(resolve) }));
    })`;
    const inWorker = JSON.stringify(
      `${work}.then(() => require("worker_threads").parentPort.postMessage(1))`,
    );
    const body = script.replace("WORK;", `await ${work};`).replace("IN_WORKER", inWorker);
    const source = `const { Worker } = require("worker_threads"); (async () => { console.log("started"); ${body} })()`;
    expect(execFileSync(process.execPath, ["-e", source], { encoding: "utf8" })).toBe("started\n");
  });
});

describe("memory", () => {
  test("results do not depend on the limit, and work that cannot fit is refused with the figure", async () => {
    const options = { positions: ["last"], generate: { tokens: 3 } };
    const texts = many.slice(0, 12);
    const refusal = await (await load("pythia-70m", { maxMemory: 150e6 }))
      .run(texts, options)
      .catch((error) => error);
    expect(refusal.message).toMatch(
      /needs \d+ MB of memory, but the limit is 150 MB.*--max-memory/,
    );

    const needed = Number(/needs (\d+) MB/.exec(refusal.message)[1]);
    const tight = await (await load("pythia-70m", { maxMemory: needed * 1e6 })).run(texts, options);
    const roomy = await (await load("pythia-70m")).run(texts, options);
    expect(tight.continuations).toEqual(roomy.continuations);
    expect(
      Buffer.from(tight.residuals[0].values.buffer).equals(
        Buffer.from(roomy.residuals[0].values.buffer),
      ),
    ).toBe(true);
  });
});

describe("stored results", () => {
  /** The result, and how many token-blocks it took. */
  const counted = async (model, texts, options = {}) => {
    const totals = new Map();
    const onProgress = ({ stage, total }) => totals.set(stage, total);
    const result = await model.run(texts, { positions: ["last"], ...options, onProgress });
    return { result, work: [...totals.values()].reduce((a, b) => a + b, 0) };
  };
  const cached = (folder, options = {}) => load(folder, { cache: true, ...options });
  const freshCache = () => vi.stubEnv("RESIDPROBE_RESULT_CACHE", join(scratchFolder(), "results"));

  test("a repeat runs nothing, and editing one prompt runs one prompt", async () => {
    freshCache();
    const model = await cached(fixture("gpt2"));
    const options = {
      positions: ["last", "mean"],
      generate: { tokens: 4, prompts: 2 },
      nextTokens: [5],
      tokenLogProbabilities: { prompts: 3 },
      center: true,
    };
    const first = await counted(model, prompts, options);
    expect(await counted(model, prompts, options)).toEqual({ result: first.result, work: 0 });
    expect((await counted(model, prompts.with(3, "a"), options)).work).toBe(2 * model.info.layers);

    const plain = await load(fixture("gpt2"));
    const { result } = await counted(plain, prompts, { layers: [2, 0] });
    expect(await counted(model, prompts, { layers: [2, 0] })).toEqual({ result, work: 0 });
  });

  test("a repeated study does not run the model at all", async () => {
    freshCache();
    const options = { models: [fixture("gpt2")], answers: ["a", "b"], answerPrompt: " a or b" };
    const first = await study(toDataset(PAIRS), options);
    const leases = vi.spyOn(Runtime.prototype, "withLease");
    onTestFinished(() => leases.mockRestore());
    expect((await study(toDataset(PAIRS), options)).models).toEqual(first.models);
    expect(first.models[0].telling.length).toBeGreaterThan(0);
    expect(leases).not.toHaveBeenCalled();
  });

  test("a result is never served for another setting", async () => {
    freshCache();
    const settings = [
      [{}, {}],
      [{ bos: false }, {}],
      [{ precision: "q8" }, {}],
      [{}, { site: "mlp_out" }],
      [{}, { positions: ["mean"] }],
      [{}, { center: true }],
      [{}, { suffix: " No." }],
      [{}, { generate: { tokens: 2 } }],
      [{}, { generate: { tokens: 3 } }],
      [{}, { hook: { layers: [0], tokens: "all", edit: ({ values }) => values.fill(1, 0, 3) } }],
      [{}, {}],
    ];
    for (const [model, run] of settings) {
      const expected = await counted(await load(fixture("gpt2"), model), prompts, run);
      expect((await counted(await cached(fixture("gpt2"), model), prompts, run)).result).toEqual(
        expected.result,
      );
    }
  });

  test("identity and results follow the content, not the name", async () => {
    freshCache();
    const original = await cached(fixture("gpt2"));
    const { result } = await counted(original, prompts);
    const folder = await alteredModel("gpt2");
    const copy = await cached(folder);
    expect(copy.info.identity).toBe(original.info.identity);
    expect(await counted(copy, prompts)).toEqual({ result, work: 0 });

    await alteredModel("gpt2", {
      folder,
      edit: (tensors) => tensors["transformer.h.0.ln_1.bias"].values.fill(1),
    });
    await expect(copy.extract(["new text"])).rejects.toThrow(/changed on disk/);
    const reconfigured = await alteredModel("gpt2", { config: { layer_norm_epsilon: 0.1 } });
    for (const other of [
      await cached(folder),
      await cached(reconfigured),
      original.withRandomWeights(0),
    ]) {
      expect(other.info.identity).not.toBe(original.info.identity);
      expect((await counted(other, prompts)).result).not.toEqual(result);
    }
  });

  test("an interrupted run keeps its finished batches", async () => {
    freshCache();
    const model = await cached(fixture("gpt2"));
    const whole = await counted(await load(fixture("gpt2")), many);
    const controller = new AbortController();
    const onProgress = ({ done, total }) => done > 0.8 * total && controller.abort();
    await expect(model.extract(many, { signal: controller.signal, onProgress })).rejects.toThrow();
    const resumed = await counted(model, many);
    expect(resumed.work).toBeLessThan(0.6 * whole.work);
    expect(resumed.result).toEqual(whole.result);
  });
});

// If this fails, results in users' caches are stale: raise ENGINE_VERSION along with the digest.
test("the engine's values are those of its version", async () => {
  vi.stubEnv("RESIDPROBE_KERNELS", "portable");
  const hash = createHash("sha256");
  for (const name of ["gpt2", "neox", "llama"]) {
    for (const precision of ["q16", "q8", "f32"]) {
      hash.update((await (await loadTiny(name, { precision })).extract(prompts)).values);
    }
  }
  expect([ENGINE_VERSION, hash.digest("hex").slice(0, 16)]).toEqual([2, "8e82cc94a243a3ec"]);
});
