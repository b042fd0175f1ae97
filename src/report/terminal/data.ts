import type { DataSummary } from "../../analyses/result.js";
import { columnsUsed, dataSize, labelsUsed } from "../wording.js";
import { definitions } from "./layout.js";

/** How the files were understood. */
export function formatData(data: DataSummary): string {
  return definitions([
    ["Data", dataSize(data)],
    ["Columns", columnsUsed(data)],
    ["Labels", labelsUsed(data)],
  ]);
}
