import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { strToU8, zipSync } from "fflate";
import { afterAll, expect } from "vitest";
import { InputError } from "../../src/errors.js";

/** Returns a function that writes a file in a temporary folder. Objects are written as JSON. */
export function scratchFiles() {
  const folder = mkdtempSync(join(tmpdir(), "Željko 模型 "));
  afterAll(() => rmSync(folder, { recursive: true }));
  return (name, content) => {
    const isRaw = typeof content === "string" || content instanceof Uint8Array;
    writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content));
    return join(folder, name);
  };
}

export async function expectRefusal(promise, message) {
  await expect(promise).rejects.toThrow(InputError);
  await expect(promise).rejects.toThrow(message);
}

export const texts = (rows) => rows.map((row) => row.text);

/** An .xlsx file with one sheet, from the XML of its rows and any other files. */
export function workbook(rows, others = {}) {
  const files = {
    "xl/_rels/workbook.xml.rels":
      '<Relationships><Relationship Id="a" Type="x/worksheet" Target="sheet.xml"/></Relationships>',
    "xl/workbook.xml": '<workbook><sheets><sheet name="Data" r:id="a"/></sheets></workbook>',
    "xl/sheet.xml": `<worksheet><sheetData>${rows}</sheetData></worksheet>`,
    ...others,
  };
  const entries = Object.entries(files).map(([name, xml]) => [name, strToU8(xml)]);
  return zipSync(Object.fromEntries(entries), { level: 0 });
}
