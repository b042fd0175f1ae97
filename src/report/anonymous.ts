import { anonymousPath } from "../formats/home-path.js";
import { isRecord } from "../formats/json.js";
import { CROSSED_EXAMPLE } from "../wording/command.js";
import { shellWord } from "../wording/format.js";

/** Where a result holds the path of a file or a model. `*` is each item of a list. */
const PATHS = [
  "data.files.*.path",
  "data.options.with",
  "data.options.with.*",
  "data.options.negatives",
  "data.options.negatives.*",
  "model.name",
  "models.*.name",
  "models.*.sameAs",
  "models.*.info.name",
  "models.*.imported.path",
  "probes.*.*.model.name",
];

/** The sentences that quote those paths. All else, such as texts, labels and ids, stays exact. */
const SENTENCES = ["warnings.*", "summary", "comparison"];
const COMMANDS = ["models.*.nextStep.command"];

/** A copy of `result` in which no path of a file or a model gives away the user. */
export function anonymous<Result>(result: Result): Result {
  const spellings = new Map([[CROSSED_EXAMPLE, anonymousPath(CROSSED_EXAMPLE)]]);
  const renamed = changeAll(result, PATHS, (path) => {
    const shown = spellings.get(path) ?? anonymousPath(path);
    spellings.set(path, shown);
    return shown;
  });
  const changes = [...spellings].sort(([a], [b]) => b.length - a.length);
  const respell = (spell: (path: string) => string) => (sentence: string) =>
    changes.reduce((text, [path, shown]) => text.split(spell(path)).join(spell(shown)), sentence);
  return changeAll(changeAll(renamed, SENTENCES, respell(String)), COMMANDS, respell(shellWord));
}

function changeAll<Value>(value: Value, places: string[], change: (text: string) => string): Value {
  function changed(part: unknown, [key, ...rest]: string[]): unknown {
    if (key === undefined) return typeof part === "string" ? change(part) : part;
    if (key === "*") return Array.isArray(part) ? part.map((item) => changed(item, rest)) : part;
    return isRecord(part) && key in part ? { ...part, [key]: changed(part[key], rest) } : part;
  }
  return places.reduce((copy, place) => changed(copy, place.split(".")) as Value, value);
}
