import { isRecord } from "../../formats/json.js";

type Json = Record<string, unknown>;

/** A pre-tokenizer, as the JavaScript library builds it. */
export interface LibraryStep {
  pattern?: unknown;
  pre_tokenize_text(text: string): string[];
}

/** `isFirst` says that the text stands at the very start of all that is encoded. */
export type PreTokenizer = (text: string, isFirst: boolean) => string[];

/** The steps of a part of tokenizer.json. A sequence lists them under `key`. */
export function stepsOf(part: unknown, key: string): Json[] {
  if (!isRecord(part)) return [];
  if (part.type === "Sequence") return [part[key]].flat().flatMap((step) => stepsOf(step, key));
  if (part.type !== "Metaspace") return [part];
  const { type, replacement = "▁", split = true, add_prefix_space } = part;
  const prepend_scheme = add_prefix_space === false ? "never" : (part.prepend_scheme ?? "always");
  return [{ type, replacement, split, prepend_scheme }];
}

/** Splits a text into words where the Rust library does. `built` has one entry for each step. */
export function preTokenizer(steps: Json[], built: LibraryStep[]): PreTokenizer {
  const splitters = steps.map((step, at) =>
    step.type === "Metaspace" ? metaspace(step) : withUnicodeClasses(step, built[at]),
  );
  return (text, isFirst) =>
    splitters.reduce(
      (words, split) => words.flatMap((word, at) => split(word, isFirst && at === 0)),
      [text],
    );
}

/** The JavaScript library's Metaspace ignores `split`, and treats later sections as the first. */
function metaspace({ replacement, split, prepend_scheme }: Json): PreTokenizer {
  const mark = String(replacement);
  return (text, isFirst) => {
    const marked = text.split(" ").join(mark);
    const prepends = prepend_scheme === "always" || (prepend_scheme === "first" && isFirst);
    const whole = prepends && !marked.startsWith(mark) ? mark + marked : marked;
    if (!split) return [whole];
    return whole
      .split(mark)
      .map((word, at) => (at > 0 ? mark + word : word))
      .filter(Boolean);
  };
}

/** JavaScript's `\s` matches U+FEFF and leaves out U+0085, and its `\d` leaves out ½ and ٣. */
function withUnicodeClasses({ type }: Json, step: LibraryStep): PreTokenizer {
  if (step.pattern instanceof RegExp && step.pattern.unicode) {
    const classes: Record<string, string> = {
      "\\s": "\\p{White_Space}",
      "\\S": "\\P{White_Space}",
    };
    if (type === "Digits") classes["\\d"] = "\\p{N}";
    const source = step.pattern.source.replace(/\\./g, (escaped) => classes[escaped] ?? escaped);
    step.pattern = new RegExp(source, step.pattern.flags);
  }
  return (text) => step.pre_tokenize_text(text);
}
