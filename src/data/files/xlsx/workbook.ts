import { posix } from "node:path";
import { nameCounter } from "../../columns/names.js";
import type { DatasetOptions } from "../../options.js";
import type { Table } from "../../table.js";
import { filledRows, findHeader, gridTable } from "../grid.js";
import { type Part, readPart } from "../parts.js";
import { type Archive, damaged, openArchive } from "./archive.js";
import { readGrid, readStrings, type Workbook } from "./cells.js";
import { readDateStyles } from "./dates.js";

export async function workbookTable(
  source: string,
  bytes: Uint8Array,
  options: DatasetOptions,
): Promise<Table> {
  const archive = openArchive(source, bytes, options);
  const links = await readLinks(archive);
  const { sheets, from1904 } = await readSheetList(archive);
  const [strings, styles] = ["sharedStrings", "styles"].map(
    (kind) => [...links.values()].find((link) => link.kind === kind)?.path ?? `xl/${kind}.xml`,
  );
  const workbook: Workbook = {
    archive,
    strings: archive.has(strings) ? await readStrings(archive, strings) : [],
    dateStyles: archive.has(styles) ? await readDateStyles(archive, styles) : [],
    from1904,
    cells: 0,
  };

  const countNames = nameCounter(options);
  const parts: Part[] = [];
  for (const { name, id } of sheets) {
    const link = links.get(id);
    if (link === undefined) throw damaged(source);
    if (link.kind !== "worksheet") continue;
    const grid = await readGrid(workbook, link.path);
    const header = findHeader(filledRows(grid), countNames);
    if (header === undefined) continue;
    parts.push({ name, names: countNames(header), read: () => gridTable(source, grid, options) });
  }
  return readPart(source, "sheet", parts, options.sheet);
}

/** The workbook's other files by id, with what each holds: "worksheet", "styles". */
async function readLinks(archive: Archive) {
  const links = new Map<string, { kind: string; path: string }>();
  await archive.walk("xl/_rels/workbook.xml.rels", {
    open(_, { Id, Type = "", Target = "" }) {
      if (Id === undefined) return;
      links.set(Id, { kind: posix.basename(Type), path: posix.resolve("/xl", Target).slice(1) });
    },
  });
  return links;
}

async function readSheetList(archive: Archive) {
  const sheets: { name: string; id: string }[] = [];
  let from1904 = false;
  await archive.walk("xl/workbook.xml", {
    open(element, { name = "", date1904, ...others }) {
      if (element === "workbookPr") from1904 ||= date1904 === "1" || date1904 === "true";
      if (element !== "sheet") return;
      const [, id = ""] = Object.entries(others).find(([key]) => key.endsWith(":id")) ?? [];
      sheets.push({ name, id });
    },
  });
  return { sheets, from1904 };
}
