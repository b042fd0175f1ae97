import type { Task } from "../../task.js";
import type { BlockTiming } from "../options.js";
import { sourceOf } from "../readout.js";
import { gatherRows } from "../rows.js";
import { memoryNeeds } from "../weights/memory-plan.js";
import { checkFinite, type Job } from "./context.js";
import { type DecodeOptions, decode } from "./decode.js";
import { forEachLogits, slotLogProbabilities } from "./logits.js";
import { type PrefillOptions, prefill } from "./prefill.js";
import type { Runtime } from "./runtime.js";
import { Workspace } from "./workspace.js";

/** What a prompt gives besides its residuals. Token ids are exact in float32. */
export type Outcome = Partial<
  Record<"continuation" | "nextTokens" | "tokenScores" | "answer", Float32Array>
>;

interface PassOptions
  extends Task,
    DecodeOptions,
    Pick<PrefillOptions, "site" | "layers" | "onRead"> {
  /** Names the work in progress reports. */
  stage: string;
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
  const { stage, newTokens = 0, nextTokens = [], outputBytes = 0 } = pass;
  const goesOn = newTokens > 0 || nextTokens.length > 0;
  const needsLogits =
    goesOn || jobs.some((job) => job.scoresTokens || job.answerStart !== undefined);
  const needs = { ...memoryNeeds(jobs, newTokens), needsLogits, outputBytes };

  await runtime.withLease(needs, pass.signal, async (lease) => {
    const { width, layers } = lease.architecture;
    const workspace = new Workspace(lease, jobs, newTokens);
    const deepestRead = Math.max(...pass.layers) - (sourceOf(pass.site).isInput ? 1 : 0);
    const lastLayer = needsLogits ? layers - 1 : deepestRead;
    const blocks = lastLayer + 1;
    // A step of progress is one token through one block.
    const total = blocks * workspace.plans.reduce((sum, { slots }) => sum + slots, 0);
    let done = 0;
    const advance = (steps: number): void => {
      done += steps;
      pass.onProgress?.({ stage, done, total, unit: "steps" });
    };
    const onBlock = (timing: BlockTiming): void => {
      pass.onBlock?.(timing);
      advance(timing.tokens);
    };

    advance(0);
    for (const plan of workspace.plans) {
      const doneAfter = done + blocks * plan.slots;
      const batch = workspace.embed(plan);
      await prefill(workspace, batch, { ...pass, lastLayer, needsLogits: goesOn, onBlock });

      const outcomes = batch.jobs.map((): Outcome => ({}));
      const keep = (row: number, kind: keyof Outcome, values: Float32Array): void => {
        checkFinite(values, batch.jobs[row], layers - 1);
        outcomes[row][kind] = values;
      };
      const bySlot = await slotLogProbabilities(workspace, batch);
      for (const [row, path] of batch.paths.entries()) {
        const { scoresTokens, answerStart } = batch.jobs[row];
        if (scoresTokens) keep(row, "tokenScores", gatherRows(bySlot, path, 1));
        if (answerStart === undefined) continue;
        keep(row, "answer", gatherRows(bySlot, path.subarray(answerStart), 1));
      }
      const lastSlots = goesOn ? batch.paths.map((path) => path[path.length - 1]) : [];
      const lastRows = gatherRows(batch.stream, lastSlots, width);
      if (nextTokens.length > 0) {
        const use = (all: Float32Array, row: number) =>
          keep(row, "nextTokens", gatherRows(all, nextTokens, 1));
        await forEachLogits(lease, lastRows, use, { logSoftmax: true });
      }
      if (newTokens > 0) {
        const onStep = (): void => advance(batch.jobs.length * blocks);
        const added = await decode(workspace, batch, lastRows, pass, onStep);
        for (const [row, ids] of added.entries()) keep(row, "continuation", Float32Array.from(ids));
      }
      lease.checkpoint.tensors.checkUnchanged?.();
      for (const [row, job] of batch.jobs.entries()) pass.onDone?.(job, outcomes[row]);
      if (done < doneAfter) advance(doneAfter - done);
    }
  });
}
