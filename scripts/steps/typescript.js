import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { announce, binOf, ROOT, runQuietly } from "./commands.js";
import { filesUnder, stampFor } from "./stamp.js";

/** tsc never deletes the output of a source that is gone. */
function removeStaleOutput() {
  for (const file of filesUnder("dist")) {
    const source = file.replace(/^dist/, "src").replace(/\.(js|d\.ts)$/, ".ts");
    if (!existsSync(join(ROOT, source))) rmSync(join(ROOT, file));
  }
}

/** Checks the types in src/, and compiles it to dist/. */
export function compileTypeScript() {
  const stamp = stampFor({
    name: "dist",
    product: join(ROOT, "dist/cli/main.js"),
    sources: ["src", "tsconfig.json", "package-lock.json"],
  });
  if (!stamp.isCurrent) {
    announce("Compiling TypeScript...");
    stamp.renew(() => runQuietly(binOf("typescript", "tsc"), "TypeScript found errors."));
  }
  removeStaleOutput();
}
