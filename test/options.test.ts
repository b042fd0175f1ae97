import { join } from "node:path";
import { expect, test } from "vitest";
import * as studyOptions from "../src/analyses/options.js";
import { SYCOPHANCY_OPTIONS } from "../src/analyses/sycophancy/options.js";
import { CROSS_OPTIONS } from "../src/api/cross.js";
import { COMMANDS } from "../src/cli/commands.js";
import { DATASET_OPTIONS } from "../src/data/options.js";
import * as library from "../src/index.js";
import * as modelOptions from "../src/model/options.js";
import { PAIRS, TINY } from "./cli/support.js";
import { fixture, load, scratchFolder } from "./support/models.js";

const { InputError, study, toDataset } = library;
const exports = { ...library };
const dataset = toDataset(PAIRS);

const SCHEMAS = {
  study: [studyOptions.STUDY_OPTIONS],
  replicate: [studyOptions.REPLICATE_OPTIONS],
  check: [studyOptions.CHECK_OPTIONS],
  cross: [CROSS_OPTIONS],
  sycophancy: [SYCOPHANCY_OPTIONS],
  extract: [modelOptions.MODEL_OPTIONS, modelOptions.EXTRACT_OPTIONS],
  score: [studyOptions.SCORE_OPTIONS],
  generate: [studyOptions.STEER_OPTIONS],
  trace: [studyOptions.TRACE_OPTIONS],
  bench: [modelOptions.MODEL_OPTIONS, modelOptions.BENCHMARK_OPTIONS],
  export: [studyOptions.CONTROL_VECTOR_OPTIONS],
};

test.each(COMMANDS)("every flag of $name is an option of the library", ({ name, flags }) => {
  const schemas = [DATASET_OPTIONS, ...(SCHEMAS[name] ?? [])];
  const known = ["json", "out", "overwrite", "model", "steer"];
  known.push(...schemas.flatMap(({ shape }) => Object.keys(shape)));
  expect(Object.keys(flags).filter((key) => !known.includes(key))).toEqual([]);
});

test("study takes the flags' names, and the same options as lists and as one object", async () => {
  const model = fixture("neox");
  const flat = await study(dataset, { model, position: "mean", precision: "f32", bos: true });
  expect(flat.settings.positions).toEqual(["mean"]);
  expect(flat.models[0].info).toMatchObject({ family: "gpt-neox", precision: "f32", bos: true });
  const modelOptions = { precision: "f32", bos: true } as const;
  const listed = await study(dataset, { models: [model], positions: ["mean"], modelOptions });
  expect(listed.models).toEqual(flat.models);
});

test.each([
  [{ layer: 1 }, 'There is no option "layer". Did you mean "layers"?'],
  [{ bos: "false" }, 'Expected true or false for bos, but got "false".'],
  [{ modelOptions: { precison: "f32" } }, '"modelOptions.precison". Did you mean "precision"?'],
  [
    { position: ["last", "lastword"] },
    'for position, but got "lastword". Did you mean "last-word"?',
  ],
  [{ layers: "0-2" }, "a list of at least one layer for layers"],
  [{ models: [TINY] }, "model and models are one option"],
  [{ threads: 1, modelOptions: { threads: 2 } }, "threads and modelOptions.threads are one option"],
])("study refuses %j", async (options, message) => {
  await expect(study(dataset, { model: TINY, ...options })).rejects.toThrow(message);
});

test("an option that a loaded model cannot honour is refused", async () => {
  const model = await load(TINY);
  for (const options of [{ precision: "f32" }, { bos: false }, { cache: true }]) {
    await expect(study(dataset, { model, ...options })).rejects.toThrow(/already loaded/);
  }
  expect((await library.check(dataset, { model, precision: "q16" })).rows).toBe(32);
});

test("every function refuses an unknown option, and any argument of the wrong type", async () => {
  const model = await load(TINY);
  const { tokenizer } = model;
  const result = await study(dataset, { model, layers: [1] });
  const [[probe]] = result.probes;
  const residuals = await model.extract(["Hello"]);
  const path = (name) => join(scratchFolder(), name);
  const nothing = () => {};
  /** Arguments that work. A plain object in the last place holds the options. */
  const calls = {
    benchmark: [model, ["Hi"], {}],
    check: [dataset, { model }],
    checkFolder: [{}],
    cross: [path("options.csv"), { model }],
    loadModel: [TINY, {}],
    loadProbe: [path("p.safetensors")],
    loadResiduals: [path("r.npy")],
    loadTokenizer: [TINY, {}],
    pullModel: [TINY, {}],
    readDataset: [path("pairs.csv"), {}],
    readPrompts: [path("pairs.csv"), {}],
    removeModel: [TINY],
    replicate: [dataset, { model }],
    saveControlVector: [path("v.gguf"), probe, { model }],
    saveProbe: [path("p.safetensors"), probe, undefined],
    saveResiduals: [path("r.npy"), residuals, {}],
    score: [probe, ["Hi"], { model }],
    steer: [probe, ["Hi"], { model }],
    study: [dataset, { model }],
    sycophancy: [[{ question: "Who?", right: "I", wrong: "You" }], { model }],
    toDataset: [PAIRS, {}],
    trace: [dataset, { model }],
    writeReport: [result, { out: path("report") }],
  };
  const methods = [
    [model.run, ["Hi"], {}],
    [model.extract, ["Hi"], {}],
    [model.generate, ["Hi"], {}],
    [model.capture, ["Hi"], { onResidual: nothing }],
    [model.inspect, ["Hi"], { onBlock: nothing }],
    [model.logits, new Float32Array(model.info.width), {}],
    [model.headWeights, 0],
    [model.embeddings, [1]],
    [model.withRandomWeights, 0],
    [tokenizer.encodePrompts.bind(tokenizer), ["Hi"], {}],
    [tokenizer.encode.bind(tokenizer), "Hi"],
    [tokenizer.decode.bind(tokenizer), [1]],
    [tokenizer.view.bind(tokenizer), [1]],
  ];
  const takesNoOptions = /^(format|listModels|resultCacheUsage|clearResultCache)|Error$/;
  const exported = Object.keys(library).filter((name) => typeof exports[name] === "function");
  expect(exported.filter((name) => !(name in calls) && !takesNoOptions.test(name))).toEqual([]);

  const functions = Object.entries(calls).map(([name, args]) => [exports[name], ...args]);
  const formatters = exported.filter((name) => name.startsWith("format"));
  for (const [call, ...args] of [
    ...functions,
    ...methods,
    ...formatters.map((name) => [exports[name], result]),
  ]) {
    const attempts = args.flatMap((arg, place) =>
      arg === undefined ? [] : [args.with(place, 1.5)],
    );
    const options = args.at(-1);
    if (options?.constructor === Object && options !== result) {
      attempts.push(args.with(-1, { ...options, temperature: 1 }));
    }
    for (const [index, attempt] of attempts.entries()) {
      const outcome = (async () => call(...attempt))();
      await expect(outcome, `${call.name}, attempt ${index}`).rejects.toThrow(InputError);
    }
  }
});

test("a hook may return its edit, and a wrong length is refused", async () => {
  const model = await load(TINY);
  const withEdit = async (edit) =>
    (await model.extract(["Hello"], { hook: { layers: [0], tokens: "all", edit } })).values;
  const inPlace = await withEdit(({ values }) => values.subarray(0).fill(0.5));
  expect(inPlace).not.toEqual((await model.extract(["Hello"])).values);
  expect(await withEdit(({ values }) => values.map(() => 0.5))).toEqual(inPlace);
  expect(await withEdit(({ values }) => Array.from(values, () => 0.5))).toEqual(inPlace);
  await expect(withEdit(() => [1, 2])).rejects.toThrow(/the array that a hook returns/);
});
