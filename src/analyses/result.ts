import { createRequire } from "node:module";
import type { SavedProbe } from "../artifacts/probe.js";
import type { Dataset } from "../data/dataset.js";
import type { Interval } from "../stats/index.js";

/** Raised whenever a key of a result changes its meaning or goes away. */
export const RESULT_VERSION = 1;

export interface Versioned<Command> {
  command: Command;
  version: typeof RESULT_VERSION;
  versions: { residprobe: string; node: string; platform: string };
  warnings: string[];
}

export interface WithProbes {
  /**
   * Fitted on every row: `probes[m][i]` belongs to `models[m].layers[i]`.
   * A copy keeps it, and `JSON.stringify` leaves it out.
   */
  readonly probes: SavedProbe[][];
}

/** How a dataset was understood. */
export interface DataSummary extends Pick<Dataset, "design" | "labels" | "roles" | "files"> {
  rows: number;
  /** After merging groups that share a text. */
  groups: number;
  negatives: number;
  positives: number;
  decoys: number;
}

/** Balanced held-out accuracy, with its 95% interval. */
export interface Estimate {
  accuracy: number;
  interval: Interval;
}

export interface TokenScore {
  text: string;
  /** Above zero means the positive label. */
  score: number;
}

/** The keys that every result starts with. */
export function envelope<Command extends string>(command: Command, warnings: string[]) {
  const { version } = createRequire(import.meta.url)("../../package.json") as { version: string };
  const platform = `${process.platform}-${process.arch}`;
  const versions = { residprobe: version, node: process.versions.node, platform };
  return { command, version: RESULT_VERSION, versions, warnings } as const;
}

/** Adds the probes, which a copy of the result keeps and its JSON leaves out. */
export function withProbes<Result extends object>(result: Result, probes: SavedProbe[][]) {
  const hidden = Object.defineProperty([...probes], "toJSON", { value: () => undefined });
  return { ...result, probes: hidden };
}
