import { createRequire } from "node:module";
import { RESULT_VERSION, type SavedProbe } from "./result.js";

/** The keys that every result starts with. */
export function envelope<Command extends string>(command: Command, warnings: string[]) {
  const { version } = createRequire(import.meta.url)("../../package.json") as { version: string };
  const platform = `${process.platform}-${process.arch}`;
  const versions = { residprobe: version, node: process.versions.node, platform };
  return { command, version: RESULT_VERSION, versions, warnings } as const;
}

/** Attaches the probes without making them part of the result's JSON. */
export function withProbes<Result extends object>(result: Result, probes: SavedProbe[][]) {
  Object.defineProperty(result, "probes", { value: probes, enumerable: false });
  return result as Result & { readonly probes: SavedProbe[][] };
}
