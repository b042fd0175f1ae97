import { join } from "node:path";
import type { ReplicateResult, StudyResult } from "../study/result.js";
import { PAGE_FILE, writeContents } from "./files/contents.js";
import { type FolderOptions, writeFolder } from "./files/folder.js";
import { writeProbes } from "./files/probes.js";
import { replicatePage } from "./replicate/page.js";
import { replicateTables } from "./replicate/tables.js";
import { studyPage } from "./study/page.js";
import { studyTables } from "./study/tables.js";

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
  result: StudyResult | ReplicateResult,
  options: ReportOptions,
): Promise<WrittenReport> {
  const { command } = options;
  const parts =
    result.command === "study"
      ? { page: studyPage(result, command), tables: studyTables(result) }
      : { page: replicatePage(result, command), tables: replicateTables(result) };
  const folder = await writeFolder(result.command, options, async (staging) => {
    await writeContents(staging, { ...parts, results: { ...result, commandLine: command } });
    await writeProbes(staging, result);
  });
  return { folder, page: join(folder, PAGE_FILE) };
}
