import { InputError } from "../errors.js";
import { checkFolder } from "../report/files/folder.js";
import { printable } from "../report/printable.js";
import type { Reported } from "../report/write.js";
import { type Destination, protectInputs } from "./destination.js";
import { toJson } from "./output.js";
import type { Session } from "./session.js";

/** As `openOutput`, for a command whose `--out` is a report's folder. */
export async function openReport<Result extends Reported>(
  args: Destination & { json?: boolean; overwrite?: boolean },
  session: Session,
  format: (result: Result) => string,
): Promise<(result: Result) => Promise<void>> {
  const { out, overwrite, json } = args;
  if (overwrite && out === undefined) {
    throw new InputError("--overwrite needs --out. Without that, each run gets a new folder.");
  }
  await checkFolder({ out, overwrite });
  protectInputs(args);

  return async (result) => {
    // The answer comes first, so that it survives a folder that cannot be written.
    if (!json) session.print(format(result));
    const { writeReport } = await import("../report/write.js");
    const command = ["residprobe", ...process.argv.slice(2).map(quoted)].join(" ");
    const report = await session.save(() => writeReport(result, { out, overwrite, command }));
    session.print(json ? toJson({ ...result, report }) : `\nReport: ${printable(report.page)}`);
  };
}

/** Single quotes keep a word as it is in both PowerShell and POSIX shells. */
function quoted(word: string): string {
  if (/^[\p{L}\p{N}_.,:=/@+-]+$/u.test(word)) return word;
  const apostrophe = process.platform === "win32" ? "''" : "'\\''";
  return `'${word.replaceAll("'", apostrophe)}'`;
}
