import { checkFolder } from "../report/files/folder.js";
import { printable } from "../report/printable.js";
import type { Reported } from "../report/write.js";
import { type Destination, protectInputs } from "./destination.js";
import { uninterrupted } from "./interrupt.js";
import { toJson } from "./output.js";
import { commandLine } from "./paths.js";
import type { Session } from "./session.js";

/** As `openOutput`, for a command whose `--out` is a report's folder. */
export async function openReport<Result extends Reported>(
  args: Destination & { json?: boolean },
  session: Session,
  format: (result: Result) => string,
): Promise<(result: Result) => Promise<void>> {
  const { out, overwrite, json } = args;
  await checkFolder({ out, overwrite });
  protectInputs(args);

  return async (result) => {
    // The answer comes first, so that it survives a folder that cannot be written.
    if (!json) session.print(format(result));
    const { drawReport } = await import("../report/write.js");
    const save = drawReport(result, commandLine(process.argv.slice(2), args));
    const report = await uninterrupted(() => save({ out, overwrite }));
    session.print(json ? toJson({ ...result, report }) : `\nReport: ${printable(report.page)}`);
  };
}
