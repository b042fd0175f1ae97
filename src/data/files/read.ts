import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { extname } from "node:path";
import { InputError } from "../../errors.js";
import { fileError } from "../../formats/file-errors.js";
import type { SourceFile } from "../dataset.js";
import type { TableOptions } from "../options.js";
import { checkLimit, LIMITS, quote, type Table } from "../table.js";
import type { Decoded } from "./encoding.js";
import { occurrences } from "./grid.js";

const FORMATS = "Save the data as CSV, TSV, JSON, JSON Lines, text or .xlsx";
const NOT_ASCII_WORD = /[A-Za-z]*[^\0-\x7F].*/;

/** Reads a file of any format. Each parser is loaded only when a file needs it. */
export async function readTable(
  path: string,
  options: TableOptions,
): Promise<{ table: Table; file: SourceFile }> {
  options.signal?.throwIfAborted();
  const bytes = await readBytes(path);
  const table = await parse(path, bytes, options);
  if (table.entries.length === 0) throw new InputError(`${path} holds no rows.`);
  const sha256 = createHash("sha256").update(bytes).digest("hex");
  return { table, file: { path, sha256, sheet: table.sheet, encoding: table.encoding } };
}

async function readBytes(path: string): Promise<Buffer> {
  try {
    checkLimit(path, "bytes", (await stat(path)).size);
    // A pipe has no size, so the read is bounded too.
    const chunks = await createReadStream(path, { end: LIMITS.bytes }).toArray();
    const bytes = Buffer.concat(chunks);
    checkLimit(path, "bytes", bytes.length);
    return bytes;
  } catch (cause) {
    // A data file that is locked or forbidden is still the user's input.
    throw fileError(cause, "read", path, InputError);
  }
}

async function parse(path: string, bytes: Buffer, options: TableOptions): Promise<Table> {
  if (bytes.toString("latin1", 0, 4) === "PK\x03\x04") {
    const { workbookTable } = await import("./xlsx/workbook.js");
    return workbookTable(path, bytes, options);
  }
  const { text, encoding } = await toText(bytes, options.encoding);
  if (text.includes("\0")) {
    const line = 1 + occurrences(text.slice(0, text.indexOf("\0")), "\n");
    throw new InputError(
      `${path} is not text, as line ${line} holds a NUL byte. It may be an .xls, a workbook with ` +
        "a password, or UTF-16 without a byte-order mark (--encoding utf-16le). " +
        `${FORMATS}, in UTF-8.`,
    );
  }
  if (text.trim() === "") throw new InputError(`${path} is empty.`);
  const table = await parseText(path, text, options);
  if (text.includes("\uFFFD")) {
    table.warnings.push(`${path} holds "\uFFFD", which stands for a letter lost in saving it.`);
  }
  if (encoding !== undefined && options.encoding === undefined) {
    const at = text.search(/[^\0-\x7F]/);
    const [example] = text.slice(Math.max(0, at - 20), at + 20).match(NOT_ASCII_WORD) ?? [""];
    table.warnings.push(
      `${path} is not Unicode, and was read as ${encoding}: ${quote(example)}. ` +
        "If those letters are wrong, name its code page with --encoding.",
    );
  }
  return { ...table, encoding };
}

async function toText(bytes: Buffer, label?: string): Promise<Decoded> {
  // UTF-16 without a mark can be valid UTF-8, but is then full of NUL bytes.
  if (isUtf8(bytes) && !bytes.includes(0)) return { text: new TextDecoder().decode(bytes) };
  const { decode } = await import("./encoding.js");
  return decode(bytes, label);
}

async function parseText(path: string, text: string, options: TableOptions): Promise<Table> {
  const extension = extname(path).toLowerCase();
  const looksLikeJson = /^\s*[[{][\s{]*"/.test(text) && /[\]}]/.test(text.trimEnd().slice(-1));
  if (looksLikeJson || [".json", ".jsonl", ".ndjson"].includes(extension)) {
    const { jsonTable } = await import("./json.js");
    return jsonTable(path, text, options);
  }
  if (![".csv", ".tsv", ".tab", ".txt", ".text", ""].includes(extension)) {
    throw new InputError(`${path} is not in a format that can be read. ${FORMATS}.`);
  }
  checkLimit(path, "lines", Math.max(occurrences(text, "\n"), occurrences(text, "\r")));
  const { delimitedTable, textTable } = await import("./delimited.js");
  const toTable = [".csv", ".tsv", ".tab"].includes(extension) ? delimitedTable : textTable;
  // One file can mix line ends, after an append or an edit on another system.
  return toTable(path, options.keepWhitespace ? text : text.replace(/\r\n?/g, "\n"), options);
}
