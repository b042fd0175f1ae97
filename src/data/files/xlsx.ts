import { unzipSync, zipSync } from "fflate";
import readWorkbook from "read-excel-file/universal";
import { InputError } from "../../errors.js";
import { checkLimit, checkSize } from "../limits.js";
import type { NameCounter } from "../names.js";
import { scalarText } from "../records.js";
import type { Table } from "../table.js";
import { extent, findHeader, type Grid, gridTable } from "./grid.js";
import { type Part, readPart } from "./parts.js";

/** The last row of an Excel sheet. */
const LAST_ROW = 1_048_576;

export async function workbookTable(
  source: string,
  bytes: Uint8Array,
  countNames: NameCounter,
  sheet?: string,
): Promise<Table> {
  const parts = (await readGrids(source, bytes)).flatMap(({ name, grid }): Part[] => {
    const filled = grid.filter((row) => extent(row) > 0);
    const header = findHeader(filled, countNames);
    if (header === undefined) return [];
    return [{ name, names: countNames(header), read: () => gridTable(source, grid, countNames) }];
  });
  return readPart(source, "sheet", parts, sheet);
}

async function readGrids(source: string, bytes: Uint8Array) {
  try {
    const sheets = await readWorkbook(boundedArchive(source, bytes), { trim: false });
    return sheets.map(({ sheet, data }) => {
      const grid: Grid = data.map((row) => row.map(scalarText));
      return { name: sheet, grid };
    });
  } catch (cause) {
    if (cause instanceof InputError) throw cause;
    throw new InputError(
      `${source} is damaged, or is not an Excel workbook. Save it again as .xlsx or CSV UTF-8.`,
      { cause },
    );
  }
}

/** The workbook's XML alone, checked against the limits, since the reader has none of its own. */
function boundedArchive(source: string, bytes: Uint8Array): ArrayBuffer {
  let unpacked = 0;
  const wanted = (name: string) => /\.(xml|rels)$/.test(name);
  unzipSync(bytes, {
    filter: ({ name, size, originalSize }) => {
      if (wanted(name)) unpacked += Math.max(size, originalSize);
      return false;
    },
  });
  checkLimit(source, "unpacked bytes", unpacked);

  const files = unzipSync(bytes, { filter: ({ name }) => wanted(name) });
  let cells = 0;
  for (const xml of Object.values(files)) cells += checkSheet(source, xml);
  checkLimit(source, "cells", cells);
  return zipSync(files, { level: 0 }).buffer as ArrayBuffer;
}

/** The reader fills the rectangle up to the farthest cell. Returns that rectangle's size. */
function checkSheet(source: string, xml: Uint8Array): number {
  const text = Buffer.from(xml.buffer, xml.byteOffset, xml.length).toString("latin1");
  const addresses = /<(?:\w+:)?(?:c|row)\s(?:[^<>]*?\s)?r=["']([A-Z]*)(\d+)["'][^<>]*>/g;
  let rows = 0;
  let columns = 0;
  for (const [tag, letters, row] of text.matchAll(addresses)) {
    if (Number(row) > LAST_ROW) throw new RangeError(`Row ${row} is past the end of a sheet`);
    const isEmpty = letters === "" || tag.endsWith("/>");
    if (isEmpty) continue;
    rows = Math.max(rows, Number(row));
    columns = Math.max(columns, columnNumber(letters));
    checkSize(`${source}, up to cell ${letters}${row},`, rows - 1, columns);
  }
  return rows * columns;
}

function columnNumber(letters: string): number {
  let number = 0;
  for (const letter of letters) number = 26 * number + letter.charCodeAt(0) - 64;
  return number;
}
