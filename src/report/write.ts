import { join } from "node:path";
import type { ReplicateResult } from "../analyses/replicate/result.js";
import type { StudyResult } from "../analyses/study/result.js";
import type { SycophancyResult } from "../analyses/sycophancy/result.js";
import type { TraceResult } from "../analyses/trace/result.js";
import { anonymous } from "./anonymous.js";
import type { FolderOptions } from "./arguments.js";
import { PAGE_FILE, renderContents, writeContents } from "./files/contents.js";
import { writeFolder } from "./files/folder.js";
import { probeFiles, writeProbes } from "./files/probes.js";
import { sycophancyTables } from "./files/sycophancy.js";
import { replicateTables, studyTables, traceTables } from "./files/tables.js";
import { replicatePage } from "./html/replicate.js";
import { studyPage } from "./html/study/page.js";
import { sycophancyPage } from "./html/sycophancy.js";
import { tracePage } from "./html/trace.js";

/** The results that have a report. */
export type Reported = StudyResult | ReplicateResult | TraceResult | SycophancyResult;

/** Absolute paths. */
export interface WrittenReport {
  folder: string;
  page: string;
}

/** Draws a report in memory. The function that it returns writes the folder. */
export function drawReport(
  given: Reported,
  command?: string,
): (options: FolderOptions) => Promise<WrittenReport> {
  const result = anonymous(given);
  const probes =
    result.command === "study" || result.command === "replicate" ? probeFiles(result) : [];
  const results = {
    ...result,
    // A trace's `probes` are only accuracies, and stay. The other kinds' are saved as files.
    ...(result.command !== "trace" && { probes: undefined }),
    // `--json` adds the report's path, which may name the user.
    report: undefined,
    commandLine: command,
  };
  const files = renderContents({ ...partsOf(result, command), results });
  return async (options) => {
    const folder = await writeFolder(result.command, options, async (staging) => {
      await writeContents(staging, files);
      await writeProbes(staging, probes);
    });
    return { folder, page: join(folder, PAGE_FILE) };
  };
}

function partsOf(result: Reported, command?: string) {
  switch (result.command) {
    case "study":
      return { page: studyPage(result, command), tables: studyTables(result) };
    case "replicate":
      return { page: replicatePage(result, command), tables: replicateTables(result) };
    case "sycophancy":
      return { page: sycophancyPage(result, command), tables: sycophancyTables(result) };
    case "trace":
      return { page: tracePage(result, command), tables: traceTables(result) };
  }
}
