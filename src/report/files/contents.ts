import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { standaloneFigure } from "../figures/figure.js";
import { type Page, renderPage } from "../html/page.js";
import { batches, jsonLines } from "../pieces.js";
import { type CsvRow, csvLines } from "./csv.js";

export const PAGE_FILE = "report.html";

export interface Contents {
  page: Page;
  /** Becomes results.json. */
  results: object;
  /** By file name, without `.csv`. An empty table gets no file. */
  tables: Record<string, CsvRow[]>;
}

/** By path, each file's text in pieces. */
type Files = Map<string, () => Iterable<string>>;

/** The files that every kind of report has. The large ones are made only as they are written. */
export function renderContents({ page, results, tables }: Contents): Files {
  const markup = renderPage(page);
  const files: Files = new Map([[PAGE_FILE, () => [markup]]]);
  files.set("results.json", function* () {
    yield* jsonLines(results, "");
    yield "\n";
  });
  for (const [name, rows] of Object.entries(tables)) {
    if (rows.length > 0) files.set(`tables/${name}.csv`, () => csvLines(() => rows));
  }
  for (const figure of page.sections.flatMap((section) => section?.figures ?? [])) {
    const drawing = standaloneFigure(figure);
    files.set(`figures/${figure.name}.svg`, () => [drawing]);
  }
  return files;
}

export async function writeContents(folder: string, files: Files): Promise<void> {
  for (const [name, pieces] of files) {
    const path = join(folder, name);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, batches(pieces()));
  }
}
