import type { Task } from "../../task.js";
import type { BlockTiming } from "../options.js";
import { sourceOf } from "../readout.js";
import { gatherRows } from "../rows.js";
import { memoryNeeds } from "../weights/memory-plan.js";
import { checkFinite, type Job } from "./context.js";
import { decode } from "./decode.js";
import { forEachLogits, slotLogProbabilities } from "./logits.js";
import { type PrefillOptions, prefill } from "./prefill.js";
import { buildTree, inBatches } from "./prefix-tree.js";
import type { Runtime } from "./runtime.js";
import { Workspace } from "./workspace.js";

/** What a prompt gives besides its residuals. Token ids are exact in float32. */
export type Outcome = Partial<Record<"continuation" | "nextTokens" | "tokenScores", Float32Array>>;

interface PassOptions extends Task, Pick<PrefillOptions, "site" | "layers" | "hook" | "onRead"> {
  /** Names the work in progress reports. */
  stage: string;
  newTokens?: number;
  stops?: readonly number[];
  nextTokens?: readonly number[];
  /** The memory that the caller holds for results. */
  outputBytes?: number;
  onBlock?(timing: BlockTiming): void;
  /** Called once all of a prompt's residuals have been read. */
  onDone?(job: Job, outcome: Outcome): void;
}

/** Runs prompts in batches: through the blocks, then on to next tokens and continuations. */
export async function runPass(runtime: Runtime, jobs: Job[], pass: PassOptions): Promise<void> {
  if (jobs.length === 0) return;
  const { stage, newTokens = 0, stops = [], nextTokens = [], outputBytes = 0, hook } = pass;
  const needsLogits =
    newTokens > 0 || nextTokens.length > 0 || jobs.some((job) => job.scoresTokens);
  const needs = { ...memoryNeeds(jobs, newTokens), needsLogits, outputBytes };

  await runtime.withLease(needs, pass.signal, async (lease) => {
    const { width, layers } = lease.architecture;
    const batches = inBatches(jobs, lease.batchSlots, newTokens);
    const deepestRead = Math.max(...pass.layers) - (sourceOf(pass.site).isInput ? 1 : 0);
    const lastLayer = needsLogits ? layers - 1 : deepestRead;
    const blocks = lastLayer + 1;
    // A step of progress is one token through one block.
    const total = blocks * batches.reduce((sum, { slots }) => sum + slots, 0);
    let done = 0;
    const advance = (steps: number): void => {
      done += steps;
      pass.onProgress?.({ stage, done, total, unit: "steps" });
    };

    const workspace = new Workspace(lease, batches, newTokens);
    try {
      advance(0);
      for (const { sequences: batch, slots } of batches) {
        const doneAfter = done + blocks * slots;
        const tree = buildTree(batch);
        const rows = workspace.embed(tree, slots);
        const onBlock = (timing: BlockTiming): void => {
          pass.onBlock?.(timing);
          advance(tree.tokens.length);
        };
        await prefill(workspace, rows, batch, tree, { ...pass, lastLayer, needsLogits, onBlock });

        const outcomes: Outcome[] = batch.map(() => ({}));
        const lastSlots = needsLogits ? tree.paths.map((path) => path[path.length - 1]) : [];
        const lastRows = gatherRows(rows.stream, lastSlots, width);
        const scored = tree.paths.filter((_, row) => batch[row].scoresTokens);
        const bySlot = await slotLogProbabilities(lease, rows.stream, tree, scored);
        for (const [row, job] of batch.entries()) {
          if (!job.scoresTokens) continue;
          const values = Float32Array.from(tree.paths[row], (slot) => bySlot[slot]);
          checkFinite(values, job, layers - 1);
          outcomes[row].tokenScores = values;
        }
        if (nextTokens.length > 0) {
          const keep = (all: Float32Array, row: number): void => {
            const wanted = Float32Array.from(nextTokens, (token) => all[token]);
            checkFinite(wanted, batch[row], layers - 1);
            outcomes[row].nextTokens = wanted;
          };
          await forEachLogits(lease, lastRows, keep, { logSoftmax: true });
        }
        if (newTokens > 0) {
          const onStep = (): void => advance(batch.length * blocks);
          const continuations = await decode(workspace, batch, tree, lastRows, {
            newTokens,
            stops,
            hook,
            onStep,
          });
          for (const [row, tokens] of continuations.entries())
            outcomes[row].continuation = Float32Array.from(tokens);
        }
        lease.checkpoint.tensors.checkUnchanged?.();
        for (const [row, job] of batch.entries()) pass.onDone?.(job, outcomes[row]);
        if (done < doneAfter) advance(doneAfter - done);
      }
    } finally {
      workspace.close();
    }
  });
}
