import { createRequire } from "node:module";
import { join } from "node:path";

/** A file of the installed package. Bundling moves code, so no path may be relative to a source. */
export function packagePath(file: string): string {
  return join(createRequire(import.meta.url).resolve("#package.json"), "..", file);
}
