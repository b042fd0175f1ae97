import { Checkpoint } from "../checkpoint/checkpoint.js";
import { randomTensors } from "../checkpoint/random.js";
import { invalid } from "../errors.js";
import { resolveModel } from "../hub/index.js";
import { kernelLevel } from "../native/load.js";
import { threadCount } from "../native/machine.js";
import { parse, parseOptions } from "../options.js";
import { type Description, describeModel } from "./describe.js";
import { architectureKey, digestOf } from "./identity.js";
import {
  EXTRACT_OPTIONS,
  GENERATE_OPTIONS,
  MODEL_NAME,
  MODEL_OPTIONS,
  type ModelOptions,
  RUN_OPTIONS,
} from "./options.js";
import { capture } from "./pass/capture.js";
import type { ModelContext } from "./pass/context.js";
import { extractEveryToken } from "./pass/every-token.js";
import { inspect } from "./pass/inspect.js";
import { run } from "./pass/run.js";
import { Runtime } from "./pass/runtime.js";
import { embeddings, headWeights, logits } from "./pass/weight-queries.js";
import type { Model, ModelInfo, Prompt, Residuals, TokenResiduals } from "./types.js";
import { defaultBudget } from "./weights/memory-plan.js";
import { weightSource } from "./weights/source.js";

/**
 * Finds a model by short name, hub id or folder, and downloads it if need be. Its weights are read
 * when it first runs.
 */
export async function loadModel(name = "gpt2", options: ModelOptions = {}): Promise<Model> {
  const checked = parseOptions(MODEL_OPTIONS, options);
  return openModel(await describeModel(parse(MODEL_NAME, name, "name"), checked), checked);
}

/** Downloads and checks the weights of a model that `describeModel` has accepted. */
export async function openModel(
  { name, architecture, tokenizer }: Description,
  options: ModelOptions,
): Promise<Model> {
  const { precision = "q16", keepWeights = true, cache = true, signal, onProgress } = options;
  const { threads, maxMemory = defaultBudget() } = options;

  const files = await resolveModel(name, { weights: true, signal, onProgress });
  const { openTensors, quantization } = await weightSource(files, architecture);
  const checkpoint = new Checkpoint(architecture, await openTensors());
  let unusedBiases: string[];
  try {
    checkpoint.verify();
    unusedBiases = checkpoint.unusedBiases();
  } finally {
    await checkpoint.tensors.close();
  }

  const { family, layers, width, heads, context } = architecture;
  const { start, chat, system, controlTokens, tokenizerDigest, templateDigest } =
    tokenizer.settings;
  const info: ModelInfo = {
    name: files.name,
    identity: digestOf(
      files.weights.map(({ sha256 }) => sha256).sort(),
      architectureKey(architecture),
      // A config that used these biases would make another model of the same weights.
      ...(unusedBiases.length > 0 ? [unusedBiases] : []),
    ),
    tokenizer: tokenizerDigest,
    template: templateDigest,
    family,
    ...(quantization && { quantization }),
    layers,
    width,
    heads,
    context,
    precision,
    bos: start !== undefined,
    chat: chat !== undefined,
    system,
    controlTokens,
  };
  const settings = { architecture, openTensors, precision, maxMemory, keepWeights };
  const runtime = new Runtime({ ...settings, threads: threadCount(threads) });
  return modelOf({ info, tokenizer, runtime, usesCache: cache });
}

function modelOf(model: ModelContext): Model {
  const { info, tokenizer, runtime } = model;
  async function extract(
    prompts: readonly Prompt[],
    given?: unknown,
  ): Promise<Residuals | TokenResiduals> {
    const { position, ...options } = parseOptions(EXTRACT_OPTIONS, given);
    if (position === "all") return extractEveryToken(model, prompts, options);
    return (await run(model, prompts, { ...options, positions: [position] })).residuals[0];
  }
  return {
    info,
    tokenizer,
    engine: { kernels: kernelLevel(), threads: runtime.settings.threads },
    run: async (prompts, options) => run(model, prompts, parseOptions(RUN_OPTIONS, options)),
    extract: extract as Model["extract"],
    async generate(prompts, given) {
      const { tokens, ...options } = parseOptions(GENERATE_OPTIONS, given);
      return (await run(model, prompts, { ...options, generate: { tokens } })).continuations;
    },
    capture: (prompts, options) => capture(model, prompts, options),
    inspect: (prompts, options) => inspect(model, prompts, options),
    headWeights: (layer) => headWeights(model, layer),
    embeddings: (tokens) => embeddings(model, tokens),
    logits: (vectors, options) => logits(model, vectors, options),
    withRandomWeights(seed) {
      if (!Number.isInteger(seed)) throw invalid("seed", "a whole number", seed);
      const openTensors = async () => randomTensors(seed);
      const identity = digestOf(info.identity, "random", seed);
      return modelOf({
        ...model,
        info: { ...info, name: `${info.name} with random weights`, identity },
        runtime: new Runtime({
          ...runtime.settings,
          openTensors,
          keepWeights: false,
          sharesBudgetWith: runtime,
        }),
      });
    },
    dispose: () => runtime.dispose(),
  };
}
