import type { Archive } from "./archive.js";

/** The built-in number formats that show a date or a time: ECMA-376, part 1, 18.8.30. */
const DATE_FORMATS = [
  [14, 22],
  [27, 36],
  [45, 47],
  [50, 58],
  [71, 81],
];
/** Quoted text, an escaped or padding character, and a colour or locale in brackets. */
const NOT_A_FIELD = /"[^"]*"|[\\_*].|\[[^[\]]*\]/g;
const DAY_MILLISECONDS = 86_400_000;

/** For each cell style, whether it shows a number as a date. */
export async function readDateStyles(archive: Archive, path: string): Promise<boolean[]> {
  const codes = new Map<number, string>();
  const formats: number[] = [];
  let inCellStyles = false;
  await archive.walk(path, {
    open(name, { numFmtId, formatCode = "" }) {
      if (name === "cellXfs") inCellStyles = true;
      else if (name === "xf" && inCellStyles) formats.push(Number(numFmtId));
      // Those that follow the cell styles are for conditional formatting.
      else if (name === "numFmt" && formats.length === 0) codes.set(Number(numFmtId), formatCode);
    },
    close(name) {
      if (name === "cellXfs") inCellStyles = false;
    },
  });
  return formats.map((id) => {
    const code = codes.get(id);
    if (code !== undefined) return /[dmyhs]/i.test(code.replace(NOT_A_FIELD, ""));
    return DATE_FORMATS.some(([first, last]) => first <= id && id <= last);
  });
}

/** A workbook counts days from the end of 1899, or from the start of 1904. */
export function dateOf(days: number, from1904: boolean): Date {
  const start = from1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, 30);
  return new Date(start + Math.round(days * DAY_MILLISECONDS));
}
