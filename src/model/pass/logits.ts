import { loadAddon } from "../../native/load.js";
import { rowOf } from "../rows.js";
import { firstScored } from "./context.js";
import type { Lease } from "./runtime.js";
import type { Batch, Workspace } from "./workspace.js";

/** Rows of logits held at once. */
const LOGIT_ROWS = 48;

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
  const rows = stream.length / width;
  const input = new Float32Array(stream.length);
  await applyFinalNorm(lease, stream, input);
  const { topK } = loadAddon();
  const largest = new Int32Array(rows * topK);
  const matrix = await lease.weights.unembedding();
  await lease.engine.project({ input, rows, width, matrix, largest });

  const exactLogit = lease.checkpoint.exactLogits();
  return Int32Array.from({ length: rows }, (_, row) => {
    const tokens = largest.subarray(row * topK, (row + 1) * topK).filter((token) => token >= 0);
    const logits = Array.from(tokens, (token) => exactLogit(rowOf(input, row, width), token));
    return tokens[logits.indexOf(Math.max(...logits))] ?? -1;
  });
}

/**
 * Calls `use` with each row's logits, which are valid until it returns. A direction is not a point
 * in the stream, so it is read without the final norm's bias.
 */
export async function forEachLogits(
  lease: Lease,
  stream: Float32Array,
  use: (logits: Float32Array, row: number) => void,
  { direction, logSoftmax }: { direction?: boolean; logSoftmax?: boolean },
): Promise<void> {
  const { width, vocabulary } = lease.architecture;
  const matrix = await lease.weights.unembedding();
  const rows = stream.length / width;
  const output = new Float32Array(Math.min(rows, LOGIT_ROWS) * vocabulary);
  for (let first = 0; first < rows; first += LOGIT_ROWS) {
    const input = stream.subarray(first * width, (first + LOGIT_ROWS) * width);
    const request = finalNormRequest(lease, input);
    if (direction) request.norm.bias?.fill(0);
    await lease.engine.project({ ...request, matrix, logSoftmax, output });
    for (let row = 0; row < request.rows; row++) use(rowOf(output, row, vocabulary), first + row);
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
  const matrix = await lease.weights.unembedding();
  await lease.engine.project({ ...finalNormRequest(lease, input), matrix, picks });
  for (const [at, slot] of slots.entries()) bySlot[slot] = picks.logProbabilities[at];
  return bySlot;
}
