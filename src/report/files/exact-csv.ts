import Papa from "papaparse";
import { quote } from "../../data/table.js";
import { InputError } from "../../errors.js";
import { csvLines } from "./csv.js";

type TextRow = Record<string, string>;

/** A spreadsheet shows what follows a no-break space as text, and our readers trim the space. */
const guarded = (text: string) => (/^[ "]*[\p{Sm}\p{Pd}@＠]/u.test(text) ? `\u00a0${text}` : text);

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
