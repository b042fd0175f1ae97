import { createRequire } from "node:module";
import { RESULT_VERSION, type SavedProbe } from "./result.js";

/** The keys that every result starts with. */
export function envelope<Command extends string>(command: Command, warnings: string[]) {
  const { version } = createRequire(import.meta.url)("../../package.json") as { version: string };
  const platform = `${process.platform}-${process.arch}`;
  const versions = { residprobe: version, node: process.versions.node, platform };
  return { command, version: RESULT_VERSION, versions, warnings } as const;
}

/** Adds the probes, which a copy of the result keeps and its JSON leaves out. */
export function withProbes<Result extends object>(result: Result, probes: SavedProbe[][]) {
  const hidden = Object.defineProperty([...probes], "toJSON", { value: () => undefined });
  return { ...result, probes: hidden };
}
