import { createHash } from "node:crypto";
import type { Architecture } from "../checkpoint/architecture.js";
import { Checkpoint } from "../checkpoint/checkpoint.js";
import { layoutOf } from "../checkpoint/families/index.js";
import { randomTensors } from "../checkpoint/random.js";
import { shardOpener } from "../checkpoint/tensors.js";
import { invalid } from "../errors.js";
import { resolveModel } from "../hub/index.js";
import { kernelLevel } from "../native/load.js";
import { threadCount } from "../native/threads.js";
import { parse, parseOptions } from "../options.js";
import { type Description, describeModel } from "./describe.js";
import {
  EXTRACT_OPTIONS,
  GENERATE_OPTIONS,
  MODEL_NAME,
  MODEL_OPTIONS,
  RUN_OPTIONS,
} from "./options.js";
import { capture } from "./pass/capture.js";
import type { Reader } from "./pass/context.js";
import { inspect } from "./pass/inspect.js";
import { embeddings, headWeights, logits } from "./pass/lens.js";
import { run } from "./pass/run.js";
import { Runtime } from "./pass/runtime.js";
import type { Model, ModelInfo, ModelOptions } from "./types.js";
import { defaultBudget } from "./weights/memory-plan.js";

/**
 * Finds a model by short name, hub id or folder, and downloads it if need be. Its weights are read
 * when it first runs.
 */
export async function loadModel(name = "gpt2", options: ModelOptions = {}): Promise<Model> {
  const checked = parseOptions(MODEL_OPTIONS, options);
  return openModel(await describeModel(parse(MODEL_NAME, name, "name"), checked), checked);
}

/** The second half of `loadModel`. */
export async function openModel(
  { name, architecture, tokenizer }: Description,
  options: ModelOptions,
): Promise<Model> {
  const { precision = "q16", keepWeights = true, cache = true, signal, onProgress } = options;
  const { threads, maxMemory = defaultBudget() } = options;

  const files = await resolveModel(name, { weights: true, signal, onProgress });
  const openTensors = shardOpener(files.name, files.weights, layoutOf(architecture).prefix);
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
    identity: digest(
      files.weights.map(({ sha256 }) => sha256).sort(),
      architectureKey(architecture),
      // The same weights are another model under a config that calls for these.
      ...(unusedBiases.length > 0 ? [unusedBiases] : []),
    ),
    tokenizer: tokenizerDigest,
    template: templateDigest,
    family,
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

/** Saved probes record the identity, so these settings and their order must never change. */
function architectureKey(architecture: Architecture): unknown[] {
  const { family, layers, heads, activation, epsilon, rotaryWidth, rotaryBase } = architecture;
  const { parallel, tied } = architecture;
  return [family, layers, heads, activation, epsilon, rotaryWidth, rotaryBase, parallel, tied];
}

function digest(...parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex");
}

function modelOf(reader: Reader): Model {
  const { info, tokenizer, runtime } = reader;
  return {
    info,
    tokenizer,
    engine: { kernels: kernelLevel(), threads: runtime.settings.threads },
    run: async (prompts, options) => run(reader, prompts, parseOptions(RUN_OPTIONS, options)),
    async extract(prompts, given) {
      const { position, ...options } = parseOptions(EXTRACT_OPTIONS, given);
      return (await run(reader, prompts, { ...options, positions: [position] })).residuals[0];
    },
    async generate(prompts, given) {
      const { tokens, ...options } = parseOptions(GENERATE_OPTIONS, given);
      return (await run(reader, prompts, { ...options, generate: { tokens } })).continuations;
    },
    capture: (prompts, options) => capture(reader, prompts, options),
    inspect: (prompts, options) => inspect(reader, prompts, options),
    headWeights: (layer) => headWeights(reader, layer),
    embeddings: (tokens) => embeddings(reader, tokens),
    logits: (vectors, options) => logits(reader, vectors, options),
    withRandomWeights(seed) {
      if (!Number.isInteger(seed)) throw invalid("seed", "a whole number", seed);
      const openTensors = async () => randomTensors(seed);
      const identity = digest(info.identity, "random", seed);
      return modelOf({
        ...reader,
        info: { ...info, name: `${info.name} with random weights`, identity },
        runtime: new Runtime({ ...runtime.settings, openTensors, keepWeights: false }),
      });
    },
    dispose: () => runtime.dispose(),
  };
}
