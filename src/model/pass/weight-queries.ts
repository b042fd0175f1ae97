// The model's methods that use its weights without running any prompt.
import { Checkpoint } from "../../checkpoint/checkpoint.js";
import { decodeValues } from "../../checkpoint/dtypes.js";
import { invalid } from "../../errors.js";
import { parse, parseOptions } from "../../options.js";
import { LOGIT_OPTIONS, type LogitOptions, TOKEN_IDS } from "../options.js";
import { checkLayers } from "../readout.js";
import type { HeadWeights } from "../types.js";
import { memoryNeeds } from "../weights/memory-plan.js";
import { checkTokenIds, type ModelContext } from "./context.js";
import { forEachLogits } from "./logits.js";

export async function logits(
  { info, runtime }: ModelContext,
  vectors: Float32Array,
  options?: LogitOptions,
): Promise<Float32Array[]> {
  const { signal, direction } = parseOptions(LOGIT_OPTIONS, options);
  if (!(vectors instanceof Float32Array) || vectors.length % info.width !== 0) {
    const expected = `a Float32Array of rows of ${info.width}`;
    throw invalid("vectors", expected, `${vectors?.length} values`);
  }
  const outputBytes = 4 * (vectors.length / info.width) * runtime.settings.architecture.vocabulary;
  const stream = vectors.slice();
  const rows: Float32Array[] = [];
  await runtime.withLease({ ...memoryNeeds(), needsLogits: true, outputBytes }, signal, (lease) =>
    forEachLogits(lease, stream, (row) => rows.push(row.slice()), { direction }),
  );
  return rows;
}

export async function headWeights(
  { info, runtime }: ModelContext,
  layer: number,
): Promise<HeadWeights> {
  checkLayers([layer], info.layers, "layer");
  return runtime.withLease(memoryNeeds(), undefined, async ({ checkpoint }) => {
    const matrix = checkpoint.layout.block(layer).attentionOut;
    const { inputs, outputs } = matrix;
    const bytes = new Uint8Array(outputs * checkpoint.outputBytes(matrix));
    const { dtype, transposed, bias } = await checkpoint.readSlab(matrix, 0, bytes);
    const stored = decodeValues(bytes, dtype);
    const weights = transposed
      ? stored.map((_, at) => stored[(at % inputs) * outputs + Math.floor(at / inputs)])
      : stored;
    const gain = checkpoint.readBlockNorms(layer).attentionOutNorm?.gain;
    if (!gain) return { weights, bias };
    return {
      weights: weights.map((weight, at) => weight * gain[Math.floor(at / inputs)]),
      bias: bias.map((value, output) => value * gain[output]),
    };
  });
}

export async function embeddings(
  { info, runtime }: ModelContext,
  given: readonly number[],
): Promise<Float32Array> {
  const tokens = parse(TOKEN_IDS, given, "tokens");
  checkTokenIds(tokens, runtime.settings.architecture.vocabulary, "tokens");
  runtime.checkUsable();
  // Reading a few rows needs no engine, so it does not wait for a pass.
  const tensors = await runtime.settings.openTensors();
  try {
    const rows = new Float32Array(tokens.length * info.width);
    new Checkpoint(runtime.settings.architecture, tensors).embedTokens(
      Int32Array.from(tokens),
      rows,
    );
    tensors.checkUnchanged?.();
    return rows;
  } finally {
    await tensors.close();
  }
}
