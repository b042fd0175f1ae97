import type { Task } from "../../task.js";
import { gatherRows } from "../rows.js";
import type { BlockTiming } from "../types.js";
import type { Demand } from "../weights/memory-plan.js";
import { decode } from "./decode.js";
import { checkFinite, type Job } from "./job.js";
import { forEachLogits, slotLogProbabilities } from "./logits.js";
import { deepestBlock, prefill, type Reading } from "./prefill.js";
import { buildTree, inBatches, type Sequence } from "./prefix-tree.js";
import type { Runtime } from "./runtime.js";
import { Sweep } from "./workspace.js";

export interface Outcome {
  continuation?: number[];
  logProbabilities?: Float32Array;
  tokenLogProbabilities?: Float32Array;
}

export interface Pass extends Task, Pick<Reading, "site" | "layers" | "hook" | "onRead"> {
  /** Names the work in progress reports. */
  stage: string;
  newTokens: number;
  stops: readonly number[];
  nextTokens: readonly number[];
  outputBytes: number;
  onBlock?(timing: BlockTiming): void;
  /** Called once all of a prompt's residuals have been read. */
  onDone?(job: Job, outcome: Outcome): void;
}

export function demandOf(sequences: readonly Sequence[], newTokens = 0): Demand {
  const lengths = sequences.map(({ tokens }) => tokens.length + newTokens);
  return {
    longest: lengths.reduce((a, b) => Math.max(a, b), 0),
    total: lengths.reduce((a, b) => a + b, 0),
    generates: newTokens > 0,
    needsLogits: newTokens > 0,
    outputBytes: 0,
  };
}

/** Runs prompts in batches: through the blocks, then on to next tokens and continuations. */
export async function runPass(runtime: Runtime, jobs: Job[], pass: Pass): Promise<void> {
  if (jobs.length === 0) return;
  const { stage, newTokens, nextTokens, outputBytes } = pass;
  const needsLogits =
    newTokens > 0 || nextTokens.length > 0 || jobs.some((job) => job.scoresTokens);
  const demand = { ...demandOf(jobs, newTokens), needsLogits, outputBytes };

  await runtime.takeTurn(demand, pass.signal, async (turn) => {
    const { width, layers } = turn.architecture;
    const batches = inBatches(jobs, turn.batchSlots, newTokens);
    // A step of progress is one token through one block.
    const blocks = deepestBlock({ ...pass, needsLogits }, layers) + 1;
    const total = blocks * batches.reduce((sum, { slots }) => sum + slots, 0);
    let done = 0;
    const advance = (steps: number): void => {
      done += steps;
      pass.onProgress?.({ stage, done, total, unit: "steps" });
    };

    const sweep = new Sweep(turn, batches, newTokens);
    try {
      advance(0);
      for (const { sequences: batch, slots } of batches) {
        const doneAfter = done + blocks * slots;
        const tree = buildTree(batch);
        const rows = sweep.embed(tree, slots);
        const onBlock = (timing: BlockTiming): void => {
          pass.onBlock?.(timing);
          advance(tree.tokens.length);
        };
        await prefill(sweep, rows, batch, tree, { ...pass, needsLogits, onBlock });

        const outcomes: Outcome[] = batch.map(() => ({}));
        const lastSlots = needsLogits ? tree.paths.map((path) => path[path.length - 1]) : [];
        const lastRows = gatherRows(rows.stream, lastSlots, width);
        const scored = tree.paths.filter((_, row) => batch[row].scoresTokens);
        const bySlot = await slotLogProbabilities(turn, rows.stream, tree, scored);
        for (const [row, job] of batch.entries()) {
          if (!job.scoresTokens) continue;
          const values = Float32Array.from(tree.paths[row], (slot) => bySlot[slot]);
          checkFinite(values, job, layers - 1);
          outcomes[row].tokenLogProbabilities = values;
        }
        if (nextTokens.length > 0) {
          const keep = (all: Float32Array, row: number): void => {
            const wanted = Float32Array.from(nextTokens, (token) => all[token]);
            checkFinite(wanted, batch[row], layers - 1);
            outcomes[row].logProbabilities = wanted;
          };
          await forEachLogits(turn, lastRows, keep, { logSoftmax: true });
        }
        if (newTokens > 0) {
          const onStep = (prompts: number): void => advance(prompts * blocks);
          const continuations = await decode(sweep, batch, tree, lastRows, { ...pass, onStep });
          for (const [row, tokens] of continuations.entries()) outcomes[row].continuation = tokens;
        }
        turn.checkpoint.tensors.checkUnchanged?.();
        for (const [row, job] of batch.entries()) pass.onDone?.(job, outcomes[row]);
        if (done < doneAfter) advance(doneAfter - done);
      }
    } finally {
      sweep.close();
    }
  });
}
