import { join } from "node:path";
import type { ReplicateResult, StudyResult } from "../study/result.js";
import type { TraceResult } from "../study/trace/result.js";
import { PAGE_FILE, writeContents } from "./files/contents.js";
import { type FolderOptions, writeFolder } from "./files/folder.js";
import { writeProbes } from "./files/probes.js";
import { replicatePage } from "./replicate/page.js";
import { replicateTables } from "./replicate/tables.js";
import { studyPage } from "./study/page.js";
import { studyTables } from "./study/tables.js";
import { tracePage } from "./trace/page.js";
import { traceTables } from "./trace/tables.js";

/** The results that have a report. */
export type Reported = StudyResult | ReplicateResult | TraceResult;

export interface ReportOptions extends FolderOptions {
  /** The command line that made the result, shown so that a reader can repeat it. */
  command?: string;
}

/** Absolute paths. */
export interface WrittenReport {
  folder: string;
  page: string;
}

export async function writeReport(
  result: Reported,
  options: ReportOptions,
): Promise<WrittenReport> {
  const { command } = options;
  const parts = partsOf(result, command);
  const folder = await writeFolder(result.command, options, async (staging) => {
    await writeContents(staging, { ...parts, results: { ...result, commandLine: command } });
    if (result.command !== "trace") await writeProbes(staging, result);
  });
  return { folder, page: join(folder, PAGE_FILE) };
}

function partsOf(result: Reported, command?: string) {
  switch (result.command) {
    case "study":
      return { page: studyPage(result, command), tables: studyTables(result) };
    case "replicate":
      return { page: replicatePage(result, command), tables: replicateTables(result) };
    case "trace":
      return { page: tracePage(result, command), tables: traceTables(result) };
  }
}
