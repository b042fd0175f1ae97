import { createRequire } from "node:module";
import type { RunSettings } from "../analyses/options.js";
import type { Warn } from "../analyses/plan.js";
import type { Versioned } from "../analyses/result.js";
import { RESULT_VERSION } from "../analyses/result.js";
import type { SavedProbe } from "../artifacts/probe.js";
import { wordWarning } from "../wording/warnings.js";
/**
 * Runs an analysis, and gives its result a version and its warnings. Each warning is worded and
 * passed on as soon as it is known.
 */
export async function resultOf<Command extends string, Result extends object>(
  command: Command,
  { onWarning }: Pick<RunSettings, "onWarning">,
  analyse: (warn: Warn) => Promise<Result>,
): Promise<Versioned<Command> & Result> {
  const warnings: string[] = [];
  const result = await analyse((warning) => {
    const sentence = wordWarning(warning);
    if (warnings.includes(sentence)) return;
    warnings.push(sentence);
    onWarning?.(sentence);
  });
  const { version } = createRequire(import.meta.url)("#package.json") as { version: string };
  const platform = `${process.platform}-${process.arch}`;
  const versions = { residprobe: version, node: process.versions.node, platform };
  return { command, version: RESULT_VERSION, versions, warnings, ...result };
}

/** Probes have files of their own, so `JSON.stringify` leaves them out of a result. */
export function withProbes<Result extends object>(result: Result, probes: SavedProbe[][]) {
  const unlisted = Object.defineProperty([...probes], "toJSON", { value: () => undefined });
  return { ...result, probes: unlisted };
}
