import { AsyncLocalStorage } from "node:async_hooks";
import type { Architecture } from "../../checkpoint/architecture.js";
import { Checkpoint } from "../../checkpoint/checkpoint.js";
import type { Tensors } from "../../checkpoint/tensors.js";
import { InputError } from "../../errors.js";
import type { Engine, Precision } from "../../native/addon.js";
import { Arena } from "../../native/arena.js";
import { createEngine } from "../../native/load.js";
import { WeightLoader } from "../weights/loader.js";
import { type MemoryNeeds, planMemory } from "../weights/memory-plan.js";
import { ResidentWeights } from "../weights/resident.js";

export interface RuntimeSettings {
  architecture: Architecture;
  openTensors(): Promise<Tensors>;
  precision: Precision;
  threads: number;
  maxMemory: number;
  keepWeights: boolean;
  /** A model whose resident weights count against the same `maxMemory`. */
  sharesBudgetWith?: Runtime;
}

/** Exclusive use of a model's engine and weights, for the length of one pass. */
export interface Lease {
  architecture: Architecture;
  checkpoint: Checkpoint;
  engine: Engine;
  weights: WeightLoader;
  /** Freed when the pass ends. */
  arena: Arena;
  batchSlots: number;
  /** Aborts with the caller's signal, or when the model is disposed of. */
  signal: AbortSignal;
}

/** Owns a model's threads and resident weights, and lends them to one pass at a time. */
export class Runtime {
  private readonly resident = new ResidentWeights();
  private readonly disposal = new AbortController();
  private readonly callbackOf = new AsyncLocalStorage<Lease>();
  private engine?: Engine;
  private current?: Lease;
  private waiting = 0;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(readonly settings: RuntimeSettings) {}

  checkUsable(signal?: AbortSignal): void {
    this.disposal.signal.throwIfAborted();
    signal?.throwIfAborted();
  }

  withLease<Result>(
    needs: MemoryNeeds,
    signal: AbortSignal | undefined,
    work: (lease: Lease) => Promise<Result>,
  ): Promise<Result> {
    if (this.current && this.callbackOf.getStore() === this.current) {
      throw new InputError("A callback cannot use the model that is waiting for it. Load another.");
    }
    this.waiting++;
    const result = this.queue
      .then(() => this.lend(needs, signal, work))
      .finally(() => {
        this.waiting--;
        if (this.disposal.signal.aborted) this.freeWhenIdle();
      });
    this.queue = result.catch(() => {});
    return result;
  }

  /** Runs a user's callback. If that calls this model, it gets an error instead of a deadlock. */
  callBack<Result>(callback: () => Result): Result {
    return this.callbackOf.run(this.current as Lease, callback);
  }

  dispose(): void {
    this.disposal.abort(new InputError("The model has been disposed of."));
    this.freeWhenIdle();
  }

  /** Frees the resident weights if they take more than this, unless they are in use. */
  private holdAtMost(bytes: number): void {
    if (this.waiting === 0 && this.resident.bytes > bytes) this.resident.resize(0, false);
  }

  private freeWhenIdle(): void {
    if (this.waiting > 0) return;
    this.engine?.dispose();
    this.resident.resize(0, false);
  }

  private async lend<Result>(
    needs: MemoryNeeds,
    callerSignal: AbortSignal | undefined,
    work: (lease: Lease) => Promise<Result>,
  ): Promise<Result> {
    this.checkUsable(callerSignal);
    const { architecture, precision, threads, maxMemory, keepWeights } = this.settings;
    this.engine ??= createEngine(threads);
    const { engine } = this;
    const signal = AbortSignal.any([this.disposal.signal, ...(callerSignal ? [callerSignal] : [])]);
    const cancel = (): void => engine.cancel();
    const arena = new Arena();
    const checkpoint = new Checkpoint(architecture, await this.settings.openTensors());
    let weights: WeightLoader | undefined;
    try {
      signal.addEventListener("abort", cancel);
      weights = new WeightLoader(checkpoint, engine, precision, this.resident, arena);
      const { batchSlots, ...plan } = planMemory(architecture, weights.sizes, needs, maxMemory);
      const keeps = keepWeights || needs.generates;
      this.resident.resize(keeps ? plan.residentBlocks : 0, plan.keepsUnembedding);
      this.settings.sharesBudgetWith?.holdAtMost(needs.generates ? 0 : plan.spareBytes);
      this.current = { architecture, checkpoint, engine, weights, arena, signal, batchSlots };
      const result = await work(this.current);
      signal.throwIfAborted();
      checkpoint.tensors.checkUnchanged?.();
      return result;
    } catch (error) {
      signal.throwIfAborted();
      // Weights that are being rewritten can cause any other error.
      checkpoint.tensors.checkUnchanged?.();
      throw error;
    } finally {
      this.current = undefined;
      this.callbackOf.disable();
      signal.removeEventListener("abort", cancel);
      await weights?.finishPrefetch();
      arena.release();
      await checkpoint.tensors.close();
      if (!keepWeights) this.resident.resize(0, false);
    }
  }
}
