import { z } from "zod";
import { expecting, FLAG, TEXT } from "../options.js";

export const FOLDER_OPTIONS = z.strictObject({
  /** Default: a new folder under `results/`. */
  out: expecting("the path of a folder", z.string().regex(/\S/)).optional(),
  /** Replace an earlier run's folder. A folder that holds anything else is never replaced. */
  overwrite: FLAG.optional(),
});

export const REPORT_OPTIONS = FOLDER_OPTIONS.extend({
  /** The command line that made the result, shown so that a reader can repeat it. */
  command: TEXT.optional(),
});

export type FolderOptions = z.input<typeof FOLDER_OPTIONS>;
export type ReportOptions = z.input<typeof REPORT_OPTIONS>;
