import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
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

/** The files that every kind of report has. */
export async function writeContents(folder: string, contents: Contents): Promise<void> {
  const { page, results, tables } = contents;
  await writeFile(join(folder, PAGE_FILE), renderPage(page));
  await writeFile(join(folder, "results.json"), `${JSON.stringify(results)}\n`);

  await mkdir(join(folder, "tables"));
  for (const [name, rows] of Object.entries(tables)) {
    if (rows.length > 0) await writeFile(join(folder, "tables", `${name}.csv`), toCsv(rows));
  }

  await mkdir(join(folder, "figures"));
  for (const figure of page.sections.flatMap((section) => section?.figures ?? [])) {
    await writeFile(join(folder, "figures", `${figure.name}.svg`), standaloneFigure(figure));
  }
}
