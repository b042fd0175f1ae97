import { statSync } from "node:fs";

/**
 * A text that changes whenever the file's content does, and is empty for a missing file. Copying
 * tools can preserve a file's size and modification time, but not its change time.
 */
export function fileStamp(path: string): string {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats ? [stats.size, stats.mtimeNs, stats.ctimeNs, stats.ino].join(" ") : "";
}
