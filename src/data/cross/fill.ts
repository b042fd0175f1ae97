// Values are joined to a template's parts and never searched, so a user's text stays as it is.
import type { Option } from "./choices.js";
import type { Phrase } from "./templates.js";

/** Enough of a text's end to show how its last sentence stands. */
const TAIL = 40;
const SENTENCE_END = /(^|(?<!\b(?:e\.g|i\.e|vs|\.\.))[.!?]["'”’)]*\s|\n)\s*["“(]?$/;

export function endsWithArticle(text: string): boolean {
  return /(^|\s)(the|an?) $/i.test(text.slice(-TAIL));
}

/** An option as it follows `before`, which may have an article of its own. */
export function named({ text, needsThe }: Option, before: string): string {
  return needsThe && !endsWithArticle(before) ? `the ${text}` : text;
}

export function clause({ before, after }: Phrase, option: Option): string {
  return before + named(option, before) + after;
}

/** A value as it follows `before`: with a capital if it starts a sentence, unless it is "eBay". */
export function placed(value: string, before: string): string {
  if (!SENTENCE_END.test(before.slice(-TAIL))) return value;
  return value.replace(/^\p{Ll}(?!\p{Ll}*\p{Lu})/u, (letter) => letter.toUpperCase());
}

/** Each placeholder's value may depend on the text before it. */
export function fill(frame: string[], values: Record<string, (before: string) => string>): string {
  let text = frame[0];
  for (let at = 1; at < frame.length; at += 2) {
    text += placed(values[frame[at]](text), text) + frame[at + 1];
  }
  return text;
}
