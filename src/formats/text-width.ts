import { createRequire } from "node:module";
import type { Options } from "string-width";

let library: typeof import("string-width") | undefined;

/**
 * How many columns a text takes on a terminal. The library takes 50 ms to load, and plain ASCII
 * needs none of it. In the bundles, yargs and wrap-ansi get this function in its place.
 */
export default function textWidth(text: string, options?: Options): number {
  if (!/[^ -~]/.test(text)) return text.length;
  library ??= createRequire(import.meta.url)("string-width") as typeof import("string-width");
  return library.default(text, options);
}
