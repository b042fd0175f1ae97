import type { ModelEntry } from "../../hub/inventory.js";
import { formatBytes } from "../../wording/units.js";
import { printable } from "../printable.js";
import { blocks, textTable } from "./layout.js";

const STATUS_NAMES: Record<ModelEntry["status"], string> = {
  downloaded: "downloaded",
  "python-cache": "in Python's cache",
  partial: "partly downloaded",
  absent: "not downloaded",
};

export function formatModels({ folder, models }: { folder: string; models: ModelEntry[] }): string {
  const rows = models.map(({ name, bytes, status }) => [
    name,
    formatBytes(bytes),
    STATUS_NAMES[status],
  ]);
  return blocks(
    textTable([["model", "size", "status"], ...rows], "lrl"),
    `A model is downloaded when it is first used, into ${printable(folder)}`,
  );
}
