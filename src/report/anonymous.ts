import { anonymousPath } from "../formats/home-path.js";
import { isRecord } from "../formats/json.js";
import type { Reported } from "./write.js";

/** A copy of `result` in which no path of a file or a model gives away the user. */
export function anonymous<Result extends Reported>(result: Result): Result {
  const changes = pathsOf(result)
    .map((path) => [path, anonymousPath(path)])
    .filter(([path, shown]) => path !== shown)
    .sort(([a], [b]) => b.length - a.length);
  if (changes.length === 0) return result;

  // Summaries and warnings quote the paths too. A prompt's `text` stays exact.
  function copy(value: unknown): unknown {
    if (typeof value === "string") {
      return changes.reduce((text, [path, shown]) => text.split(path).join(shown), value);
    }
    if (Array.isArray(value)) return value.map(copy);
    if (!isRecord(value) || ArrayBuffer.isView(value)) return value;
    const properties = Object.getOwnPropertyDescriptors(value);
    for (const [key, property] of Object.entries(properties)) {
      if (key !== "text") property.value = copy(property.value);
    }
    return Object.defineProperties({}, properties);
  }
  return copy(result) as Result;
}

function pathsOf(result: Reported): string[] {
  const files = result.data.files.map(({ path }) => path);
  if (result.command === "trace") return [...files, result.model.name];
  const ofModels = result.models.flatMap((model) => [
    model.name,
    model.info?.name,
    "imported" in model ? model.imported?.path : undefined,
  ]);
  return [...files, ...ofModels.filter((path) => path !== undefined)];
}
