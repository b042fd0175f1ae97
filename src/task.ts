import { z } from "zod";
import { callback, expecting } from "./options.js";

/** How far one stage of long work has come. */
export interface Progress {
  /** What is happening, in words for the user: "Downloading gpt2". */
  stage: string;
  done: number;
  total: number;
  unit: "bytes" | "steps";
}

/** Options that every long-running call takes. */
export const TASK_OPTIONS = z.strictObject({
  signal: expecting("an AbortSignal", z.instanceof(AbortSignal)).optional(),
  onProgress: callback<(progress: Progress) => void>().optional(),
});

export type Task = z.input<typeof TASK_OPTIONS>;
