import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** An empty folder for the running test, with a space and non-ASCII letters in its name. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "Željko 模型 ")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
