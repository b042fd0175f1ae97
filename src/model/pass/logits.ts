import type { Picks } from "../../native/addon.js";
import { loadAddon } from "../../native/load.js";
import { rowOf } from "../rows.js";
import { firstScored } from "./context.js";
import type { Lease } from "./runtime.js";
import type { Batch, Workspace } from "./workspace.js";

/** Rows of logits held at once. */
const LOGIT_ROWS = 48;
/** Rows that share one reading of the output matrix, when only a few logits of each are kept. */
const PICKED_ROWS = 2400;

/** A request for the final norm of these rows. */
function finalNormRequest({ architecture, checkpoint, signal }: Lease, input: Float32Array) {
  signal.throwIfAborted();
  const { width, finalNorm } = architecture;
  const norm = checkpoint.readNorm(checkpoint.layout.finalNorm, finalNorm);
  return { input, width, rows: input.length / width, norm };
}

/** [row, width] */
export async function applyFinalNorm(
  lease: Lease,
  stream: Float32Array,
  output: Float32Array,
): Promise<void> {
  await lease.engine.project({ ...finalNormRequest(lease, stream), output });
}

/**
 * The likeliest next token for each row, or -1 where the logits are not finite. Rounding the output
 * matrix moves a logit ten times as far as rounding all the blocks does. So the rounded matrix only
 * finds a few candidates, and their logits are computed again from the stored weights.
 */
export async function greedyTokens(lease: Lease, stream: Float32Array): Promise<Int32Array> {
  const { width } = lease.architecture;
  const input = new Float32Array(stream.length);
  await applyFinalNorm(lease, stream, input);
  const candidates = await likeliestTokens(lease, input);

  const exactLogit = lease.checkpoint.exactLogits();
  return Int32Array.from(candidates, (tokens, row) => {
    const logits = tokens.map((token) => exactLogit(rowOf(input, row, width), token));
    return tokens[logits.indexOf(Math.max(...logits))] ?? -1;
  });
}

/** [row]: the few tokens with the largest rounded logits, or none if a logit is not finite. */
async function likeliestTokens(lease: Lease, input: Float32Array): Promise<number[][]> {
  const { width } = lease.architecture;
  const { topK } = loadAddon();
  const rows = input.length / width;
  const largest = new Int32Array(rows * topK);
  const largestValues = new Float32Array(rows * topK);
  const found = Array.from({ length: rows }, (): { token: number; logit: number }[] => []);
  const notFinite = new Set<number>();
  for await (const { matrix, firstOutput } of lease.weights.unembedding()) {
    lease.signal.throwIfAborted();
    await lease.engine.project({ input, rows, width, matrix, largest, largestValues });
    for (const [at, output] of largest.entries()) {
      const row = Math.floor(at / topK);
      if (output >= 0) found[row].push({ token: firstOutput + output, logit: largestValues[at] });
      else if (at % topK === 0) notFinite.add(row);
    }
    for (const best of found) best.sort((a, b) => b.logit - a.logit).splice(topK);
  }
  return found.map((best, row) => (notFinite.has(row) ? [] : best.map(({ token }) => token)));
}

/**
 * Calls `use` with each row's logits, which are valid until it returns. A direction is not a point
 * in the stream, so it is read without the final norm's bias and without a soft cap.
 */
export async function forEachLogits(
  lease: Lease,
  stream: Float32Array,
  use: (logits: Float32Array, row: number) => void,
  { direction, logSoftmax }: { direction?: boolean; logSoftmax?: boolean },
): Promise<void> {
  const { width, vocabulary, logitCap } = lease.architecture;
  const softCap = direction ? undefined : logitCap;
  const size = Math.min(stream.length / width, LOGIT_ROWS) * vocabulary;
  const [logits, output] = [new Float32Array(size), new Float32Array(size)];
  for (let first = 0; first * width < stream.length; first += LOGIT_ROWS) {
    const input = stream.subarray(first * width, (first + LOGIT_ROWS) * width);
    const request = finalNormRequest(lease, input);
    const { rows } = request;
    if (direction) request.norm.bias?.fill(0);
    for await (const { matrix, firstOutput } of lease.weights.unembedding()) {
      lease.signal.throwIfAborted();
      await lease.engine.project({ ...request, matrix, softCap, output });
      for (let row = 0; row < rows; row++) {
        logits.set(rowOf(output, row, matrix.outputs), row * vocabulary + firstOutput);
      }
    }
    if (logSoftmax) {
      await lease.engine.project({ input: logits, rows, width: vocabulary, logSoftmax, output });
    }
    const result = logSoftmax ? output : logits;
    for (let row = 0; row < rows; row++) use(rowOf(result, row, vocabulary), first + row);
  }
}

/** Fills in `picks.logProbabilities`. `stream` is [row, width], before the final norm. */
async function pickLogProbabilities(
  lease: Lease,
  stream: Float32Array,
  picks: Pick<Picks, "starts" | "outputs" | "logProbabilities">,
): Promise<void> {
  const { width, vocabulary: allOutputs, logitCap: softCap } = lease.architecture;
  const slices = Math.ceil(allOutputs / loadAddon().sliceOutputs);
  const sums = new Float32Array(2 * Math.min(stream.length / width, PICKED_ROWS) * slices);
  for (let first = 0; first * width < stream.length; first += PICKED_ROWS) {
    const input = stream.subarray(first * width, (first + PICKED_ROWS) * width);
    const request = { ...finalNormRequest(lease, input), softCap };
    const ofRows = { ...picks, starts: picks.starts.subarray(first), sums, allOutputs };
    for await (const { matrix, firstOutput } of lease.weights.unembedding()) {
      lease.signal.throwIfAborted();
      await lease.engine.project({ ...request, matrix, picks: { ...ofRows, firstOutput } });
    }
  }
}

/**
 * [slot]: log P(the slot's token | its ancestors) for the prompts that want it, and otherwise 0.
 * The stream holds the last block's output. Each parent's logits are computed once.
 */
export async function slotLogProbabilities(workspace: Workspace, batch: Batch) {
  const { lease } = workspace;
  const { width } = lease.architecture;
  const { jobs, paths, parents, tokens, stream } = batch;
  const wanted = new Set(paths.flatMap((path, at) => [...path.subarray(firstScored(jobs[at]))]));
  const bySlot = new Float32Array(tokens.length);
  if (wanted.size === 0) return bySlot;

  // One row for each parent, with one pick for each of its children.
  const slots = [...wanted].sort((a, b) => parents[a] - parents[b]);
  const firsts = [...slots.keys()].filter((at) => parents[slots[at]] !== parents[slots[at - 1]]);
  const input = workspace.spare(firsts.length * width);
  for (const [row, at] of firsts.entries())
    input.set(rowOf(stream, parents[slots[at]], width), row * width);
  const picks = {
    starts: Int32Array.from([...firsts, slots.length]),
    outputs: Int32Array.from(slots, (slot) => tokens[slot]),
    logProbabilities: new Float32Array(slots.length),
  };
  await pickLogProbabilities(lease, input, picks);
  for (const [at, slot] of slots.entries()) bySlot[slot] = picks.logProbabilities[at];
  return bySlot;
}
