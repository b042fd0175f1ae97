import { isLongNumber } from "../../columns/spelling.js";
import { checkLimit } from "../../table.js";
import type { Grid } from "../grid.js";
import { scalarText } from "../records.js";
import { type Archive, damaged } from "./archive.js";
import { dateOf } from "./dates.js";

/** The last row of an Excel sheet. */
const LAST_ROW = 1_048_576;
const NO_CELLS: string[] = [];

/** What a workbook's sheets share. */
export interface Workbook {
  archive: Archive;
  strings: string[];
  dateStyles: boolean[];
  from1904: boolean;
  /** The cells read so far, with the gaps before them. */
  cells: number;
}

/** The texts that cells refer to by number. */
export async function readStrings(archive: Archive, path: string): Promise<string[]> {
  const strings: string[] = [];
  const runs = textRuns();
  await archive.walk(path, {
    open: runs.open,
    close(name, text) {
      if (name === "si") checkLimit(archive.source, "cells", strings.push(runs.take()) / 2);
      else runs.close(name, text);
    },
  });
  return strings;
}

/** A sheet's cells as they would stand in a CSV. A failed formula gives its error: "#N/A". */
export async function readGrid(workbook: Workbook, path: string): Promise<Grid> {
  const { source } = workbook.archive;
  const grid: Grid = [];
  const runs = textRuns();
  let row: string[] = [];
  let rowNumber = 0;
  let column = 0;
  let attributes: Record<string, string | undefined> = {};
  let value = "";

  function addCell(text: string): void {
    if (text === "") return;
    if (column <= row.length) throw damaged(source);
    checkLimit(`${source}, row ${rowNumber},`, "columns", column);
    workbook.cells += column - row.length;
    while (row.length < column - 1) row.push("");
    row.push(text);
  }
  function addRow(): void {
    if (row.length === 0) return;
    if (!(rowNumber > grid.length && rowNumber <= LAST_ROW)) throw damaged(source);
    workbook.cells += rowNumber - 1 - grid.length;
    // A rough check, halved as headers and empty rows count too. `gridTable` makes the exact one.
    checkLimit(source, "cells", workbook.cells / 2);
    while (grid.length < rowNumber - 1) grid.push(NO_CELLS);
    grid.push(row);
  }

  await workbook.archive.walk(path, {
    open(name, given) {
      // A row or a cell without an address follows the one before it.
      if (name === "row") {
        rowNumber = Number(given.r ?? rowNumber + 1);
        row = [];
        column = 0;
      } else if (name === "c") {
        column = given.r === undefined ? column + 1 : columnNumber(given.r);
        attributes = given;
        value = "";
      } else runs.open(name);
    },
    close(name, text) {
      if (name === "v") value = text;
      else if (name === "is") value = runs.take();
      else if (name === "c") addCell(cellText(workbook, value, attributes.t, attributes.s));
      else if (name === "row") addRow();
      else runs.close(name, text);
    },
  });
  return grid;
}

function cellText(workbook: Workbook, value: string, type = "n", style = "0"): string {
  if (value === "" || type === "inlineStr" || type === "e") return value;
  if (type === "str") return unescaped(value);
  if (type === "b") return String(value === "1" || value === "true");
  if (type === "d") return value.replace(/T00:00:00(\.0+)?Z?$/, "");
  const number = Number(value);
  if (type === "s" && number in workbook.strings) return workbook.strings[number];
  if (type !== "n" || Number.isNaN(number)) throw damaged(workbook.archive.source);
  if (workbook.dateStyles[Number(style)]) return scalarText(dateOf(number, workbook.from1904));
  return isLongNumber(number) ? value : String(number);
}

/** Joins the runs of a text in several fonts, without the pronunciation shown above Japanese. */
function textRuns() {
  let joined = "";
  let isPronunciation = false;
  return {
    open(name: string): void {
      if (name === "rPh") isPronunciation = true;
    },
    close(name: string, text: string): void {
      if (name === "rPh") isPronunciation = false;
      else if (name === "t" && !isPronunciation) joined += text;
    },
    take(): string {
      const text = unescaped(joined);
      joined = "";
      return text;
    },
  };
}

/** Excel writes a character that XML cannot hold as "_x000D_". */
function unescaped(text: string): string {
  return text.replace(/_x([\dA-Fa-f]{4})_/g, (_, code) =>
    String.fromCharCode(Number.parseInt(code, 16)),
  );
}

/** 28 for "AB7". */
function columnNumber(address: string): number {
  let number = 0;
  for (const letter of address) {
    if (letter >= "A") number = 26 * number + letter.charCodeAt(0) - 64;
  }
  return number;
}
