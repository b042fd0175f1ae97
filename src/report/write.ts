import { join } from "node:path";
import type { ReplicateResult, StudyResult } from "../study/result.js";
import type { TraceResult } from "../study/trace/result.js";
import { anonymous } from "./anonymous.js";
import { PAGE_FILE, renderContents, writeContents } from "./files/contents.js";
import { writeFolder } from "./files/folder.js";
import { probeFiles, writeProbes } from "./files/probes.js";
import type { FolderOptions } from "./options.js";
import { replicatePage } from "./replicate/page.js";
import { replicateTables } from "./replicate/tables.js";
import { studyPage } from "./study/page.js";
import { studyTables } from "./study/tables.js";
import { tracePage } from "./trace/page.js";
import { traceTables } from "./trace/tables.js";

/** The results that have a report. */
export type Reported = StudyResult | ReplicateResult | TraceResult;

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
  const probes = result.command === "trace" ? [] : probeFiles(result);
  const results = {
    ...result,
    // A trace's `probes` are accuracies. The others' have files of their own.
    ...(result.command !== "trace" && { probes: undefined }),
    // What `--json` adds is a path, which may name the user.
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
    case "trace":
      return { page: tracePage(result, command), tables: traceTables(result) };
  }
}
