import { createHash } from "node:crypto";
import { isRecord } from "../../formats/json.js";

/** Settings that move no token, and those that are on when a file leaves them out. */
const IDLE = ["trim_offsets", "dropout"];
const USUALLY_ON = ["use_regex"];

/** Saved probes record these digests, so what goes into them must never change. */
export function digestOf(...parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex");
}

/** Settings in order of name, without those that say no more than their absence would. */
export function canonical(settings: unknown): unknown {
  if (Array.isArray(settings)) return settings.map(canonical);
  if (!isRecord(settings)) return settings;
  return Object.keys(settings)
    .filter((key) => !IDLE.includes(key) && !!settings[key] !== USUALLY_ON.includes(key))
    .sort()
    .map((key) => [key, canonical(settings[key])]);
}
