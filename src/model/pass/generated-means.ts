import { rowOf } from "../rows.js";
import { checkFinite, isGenerated, type Job } from "./context.js";
import type { PrefillOptions } from "./prefill.js";

export type Reading = Pick<PrefillOptions, "site" | "layers" | "onRead">;

/** The mean residual over one job's continuation, summed token by token. */
export class GeneratedMean {
  /** The most tokens that count: zero if the job does not ask for the mean. */
  readonly limit: number;
  /** [layer, width] */
  private readonly sums: Float64Array;
  /** The job's spans that ask for it. */
  private readonly places: number[];
  private count = 0;

  constructor(
    private readonly job: Job,
    private readonly reading: Reading,
    private readonly width: number,
  ) {
    this.places = [...job.spans.keys()].filter((place) => isGenerated(job, job.spans[place]));
    const span = job.spans[this.places[0]];
    this.limit = span ? span.end - span.start : 0;
    this.sums = new Float64Array(span ? reading.layers.length * width : 0);
  }

  /** `values` is [row, width], and `row` holds this job's token number `step`. */
  add(step: number, layer: number, values: Float32Array, row: number): void {
    if (step >= this.limit) return;
    const offset = this.reading.layers.indexOf(layer) * this.width;
    const own = rowOf(values, row, this.width);
    for (let i = 0; i < own.length; i++) this.sums[offset + i] += own[i];
    this.count = step + 1;
  }

  async handOver(): Promise<void> {
    const { job, reading, width } = this;
    for (const place of this.places) {
      for (const [at, layer] of reading.layers.entries()) {
        const sums = this.sums.subarray(at * width, (at + 1) * width);
        const mean = new Float32Array(sums.map((sum) => sum / this.count));
        checkFinite(mean, job, layer);
        await reading.onRead(job, place, layer, mean);
      }
    }
  }
}
