import type { Reported, ReportOptions, WrittenReport } from "./write.js";

export { checkFolder, type FolderOptions } from "./files/folder.js";
export { formatCheck } from "./terminal/check.js";
export { formatReplicate } from "./terminal/replicate.js";
export { formatScore } from "./terminal/score.js";
export { formatSteering } from "./terminal/steering.js";
export { formatStudy } from "./terminal/study.js";
export { formatTrace } from "./terminal/trace.js";
export type { ReportOptions, WrittenReport };

/** Writes a folder with report.html, results.json, the tables, the figures and the probes. */
export async function writeReport(
  result: Reported,
  options: ReportOptions = {},
): Promise<WrittenReport> {
  // The plotting libraries load only when there is something to draw.
  const { drawReport } = await import("./write.js");
  return drawReport(result, options.command)(options);
}
