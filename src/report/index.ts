import { parseOptions } from "../options.js";
import { assertResult, REPORT_OPTIONS, type ReportOptions } from "./arguments.js";
import type { Reported, WrittenReport } from "./write.js";

export type { FolderOptions } from "./arguments.js";
export { checkFolder } from "./files/folder.js";
export { formatCheck } from "./terminal/check.js";
export { formatSteering } from "./terminal/generate.js";
export { formatReplicate } from "./terminal/replicate.js";
export { formatScore } from "./terminal/score.js";
export { formatStudy } from "./terminal/study.js";
export { formatSycophancy } from "./terminal/sycophancy.js";
export { formatTrace } from "./terminal/trace.js";
export type { ReportOptions, WrittenReport };

/** Writes a folder with report.html, results.json, the tables, the figures and the probes. */
export async function writeReport(
  result: Reported,
  options: ReportOptions = {},
): Promise<WrittenReport> {
  assertResult(result, "study", "replicate", "trace", "sycophancy");
  const { command, ...destination } = parseOptions(REPORT_OPTIONS, options);
  // The plotting libraries load only when there is something to draw.
  const { drawReport } = await import("./write.js");
  return drawReport(result, command)(destination);
}
