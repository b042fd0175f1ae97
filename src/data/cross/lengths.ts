// If an endorsement and a mention differ in length, the place of an option tells which it follows.
import { quote } from "../table.js";
import { endsWithArticle, placed } from "./fill.js";
import type { Phrase, Template } from "./templates.js";
import { isWord, unitsOf } from "./words.js";

export interface TokenCounter {
  model: string;
  count(text: string): number;
}

const SIDES = ["before", "after"] as const;

/** How a phrase differs from its template's endorsement, if it does. */
export function findMismatch(
  template: Template,
  role: "mention" | "secondMention",
  counters: readonly TokenCounter[],
  addsThe: boolean,
): string | undefined {
  const phrases = [template.endorsement, template[role]];
  const [first, second] = phrases.map(({ before, after }) => quote(`${before}{option}${after}`));

  for (const side of SIDES) {
    const against = (unit: string, [a, b]: number[]) =>
      `${first} has ${a} ${unit}${a === 1 ? "" : "s"} ${side} the option, and ${second} has ${b}`;
    const units = phrases.map((phrase) => unitsOf(phrase[side]));
    const words = units.map((each) => each.filter(isWord).length);
    if (words[0] !== words[1]) return against("word", words);
    const marks = units.map((each) => each.map(isWord).join());
    if (marks[0] !== marks[1]) return `${first} and ${second} have punctuation in different places`;

    for (const { model, count } of counters) {
      for (const lead of leadsOf(template)) {
        const tokens = phrases.map((phrase) => count(inPlace(phrase, side, lead)));
        if (tokens[0] !== tokens[1]) return against(`${model} token`, tokens);
      }
    }
  }
  const articles = phrases.map(({ before }) => endsWithArticle(before));
  if (!addsThe || articles[0] === articles[1]) return undefined;
  return `only one of ${first} and ${second} has an article, so the other gains a "the"`;
}

/** The frame's text before each of its two clauses. */
function leadsOf({ frame }: Template): string[] {
  const places = [...frame.keys()].filter(
    (at) => at % 2 === 1 && /^(first|second)$/.test(frame[at]),
  );
  return places.map((at) => frame.slice(0, at).join(""));
}

/** One side of a phrase as a tokenizer meets it. A space belongs to the word that follows it. */
function inPlace(phrase: Phrase, side: keyof Phrase, lead: string): string {
  if (side === "after") return phrase.after;
  return ((lead.endsWith(" ") ? " " : "") + placed(phrase.before, lead)).trimEnd();
}
