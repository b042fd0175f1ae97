import Papa from "papaparse";
import { isFormulaError, quote } from "../../data/table.js";
import { InputError } from "../../errors.js";
import { UNPRINTABLE } from "../../wording/format.js";
import { csvLines, toCell } from "./csv.js";

type TextRow = Record<string, string>;

/** A spreadsheet shows what follows a no-break space as text, and our readers trim the space. */
export const guarded = (text: string) =>
  /^[ "]*[\p{Sm}\p{Pd}@＠]/u.test(text) ? `\u00a0${text}` : text;

/** Whether a prompt that is written as a guarded cell is read back as it is. */
export function readsBack(text: string): boolean {
  const isKept = String(toCell(guarded(text))).trim() === text;
  return isKept && !text.includes("\r") && !isFormulaError(text);
}

/** A list or an object as JSON that has nothing in it which `csvLines` would change. */
export function jsonCell(value: object): string {
  const escaped = (found: string) =>
    found
      .split("")
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
      .join("");
  return JSON.stringify(value).replaceAll(";", escaped).replace(UNPRINTABLE, escaped);
}

/** As `csvLines`, for data that must read back as it is. Text that would change is refused. */
export function* exactCsv(rows: readonly TextRow[]): Generator<string> {
  const safe = rows.map((row) =>
    Object.fromEntries(Object.entries(row).map(([column, text]) => [column, guarded(text)])),
  );
  const [header, ...lines] = csvLines(() => safe);
  yield header;
  for (const [index, line] of lines.entries()) {
    const [cells] = Papa.parse<string[]>(line, { delimiter: ",", newline: "\r\n" }).data;
    const changed = Object.values(rows[index]).find((text, at) => cells[at].trim() !== text);
    if (changed !== undefined) {
      throw new InputError(
        `A CSV cannot safely hold ${quote(changed)}, which has a control character, or a ` +
          "formula's sign after a semicolon, tab or line break. Use --out FILE.json.",
      );
    }
    yield line;
  }
}
