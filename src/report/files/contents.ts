import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { standaloneFigure } from "../figures/figure.js";
import { type Page, renderPage } from "../page/shell.js";
import { type CsvRow, toCsv } from "./csv.js";

export const PAGE_FILE = "report.html";

export interface Contents {
  page: Page;
  /** Becomes results.json. */
  results: object;
  /** By file name, without `.csv`. An empty table gets no file. */
  tables: Record<string, CsvRow[]>;
}

/** The text of the files that every kind of report has, by path. */
export function renderContents({ page, results, tables }: Contents): Map<string, string> {
  const files = new Map([
    [PAGE_FILE, renderPage(page)],
    ["results.json", `${JSON.stringify(results)}\n`],
  ]);
  for (const [name, rows] of Object.entries(tables)) {
    if (rows.length > 0) files.set(`tables/${name}.csv`, toCsv(rows));
  }
  for (const figure of page.sections.flatMap((section) => section?.figures ?? [])) {
    files.set(`figures/${figure.name}.svg`, standaloneFigure(figure));
  }
  return files;
}

export async function writeContents(folder: string, files: Map<string, string>): Promise<void> {
  for (const [name, text] of files) {
    const path = join(folder, name);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, text);
  }
}
