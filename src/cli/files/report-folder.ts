import { resolve } from "node:path";
import { isKept } from "../../formats/atomic-write.js";
import { checkFolder } from "../../report/files/folder.js";
import { printable } from "../../report/printable.js";
import type { Reported, WrittenReport } from "../../report/write.js";
import { uninterrupted } from "../terminal/interrupt.js";
import type { Session } from "../terminal/session.js";
import { type Destination, keepElsewhere, protectInputs, protectPrograms } from "./destination.js";
import { printLines, toJson } from "./output.js";
import { commandLine } from "./paths.js";

/** As `openOutput`, for a command whose `--out` is a report's folder. */
export async function openReport<Result extends Reported>(
  args: Destination & { json?: boolean },
  session: Session,
  format: (result: Result) => string,
): Promise<(result: Result) => Promise<void>> {
  const { out, overwrite, json } = args;
  protectPrograms(out ?? resolve("results"));
  await checkFolder({ out, overwrite });
  protectInputs(args);

  async function save(result: Result): Promise<WrittenReport> {
    const { drawReport } = await import("../../report/write.js");
    const write = drawReport(result, commandLine(process.argv.slice(2), args));
    return uninterrupted(() =>
      write({ out, overwrite }).catch(async (error) => {
        if (isKept(error)) throw error;
        throw await keepElsewhere(error, out ?? result.command, (path) => write({ out: path }));
      }),
    );
  }

  // The answer is printed whether or not the folder can be written.
  return async (result) => {
    if (!json) session.print(format(result));
    let report: WrittenReport | undefined;
    try {
      report = await save(result);
    } finally {
      if (json) await printLines(session, toJson({ ...result, report }));
    }
    if (!json) session.print(`\nReport: ${printable(report.page)}`);
  };
}
