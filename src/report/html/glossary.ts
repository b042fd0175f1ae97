// Turns the terms in a page's own prose into buttons that open their definitions.
// A button opens a popover, which needs no script, and works by touch and by keyboard.
import { GLOSSARY, type Term } from "../../wording/glossary.js";
import { type Content, Html, html } from "./html.js";

const TERMS = new Map(
  GLOSSARY.flatMap((term) =>
    [term.name, ...(term.also ?? [])].map((form) => [form.toLowerCase(), term] as const),
  ),
);

const FORMS = [...TERMS.keys()].sort((a, b) => b.length - a.length).join("|");

/** A term as a word of its own, and not as part of `--position`, `pair_1` or `scores.csv`. */
const TERM = new RegExp(`(?<![\\p{L}\\p{N}_./-])(${FORMS})s?(?![\\p{L}\\p{N}_/-]|\\.\\w)`, "giu");

/** Elements that hold users' texts or data, or in which a button would be in the way. */
const PLAIN_ELEMENTS = "bdi|code|pre|svg|tbody|h[1-3]|a|button|label|summary";

/** A plain element, any other tag, or the text between tags. `html` escapes every other "<". */
const MARKUP = new RegExp(`<(${PLAIN_ELEMENTS})[ >].*?</\\1>|<[^>]*>|([^<]+)`, "gs");

/** Our sentences put most of a user's words in quotation marks. */
const QUOTED = /“[^”]*”?|&quot;.*?(?:&quot;|$)/gs;

const CLOSING = /^(?:(?:’|&#39;)s?)?[.,:;?)]*/;

function termsIn(text: string) {
  const unquoted = text.replace(QUOTED, (quote) => " ".repeat(quote.length));
  return [...unquoted.matchAll(TERM)].map(({ 0: words, 1: form, index }) => ({
    term: TERMS.get(form.toLowerCase()),
    start: index,
    end: index + words.length,
  }));
}

function idOf({ name }: Term): string {
  return `term-${name.toLowerCase().replaceAll(" ", "-")}`;
}

/**
 * Links the first use of each term in each of `parts`, and lists the definitions that they need.
 * `names` are a user's words that a sentence may hold without quotation marks. They stay plain.
 */
export function linkTerms(parts: readonly Html[], names: readonly string[]) {
  const suspects = [...new Set(names)]
    .filter((name) => name.search(TERM) >= 0)
    .map((name) => html`${name}`.markup);
  const used = new Set<Term>();

  function link(text: string, linked: Set<Term>): string {
    const present = suspects.filter((name) => text.includes(name));
    let [result, done] = ["", 0];
    for (const { term, start, end } of termsIn(text)) {
      if (!term || linked.has(term)) continue;
      used.add(term);
      const covers = (name: string) => {
        const at = text.lastIndexOf(name, start);
        return at >= 0 && at + name.length >= end;
      };
      if (present.some(covers)) continue;
      linked.add(term);
      // A line may break at either side of a button, so its punctuation is tied to it.
      const from = text[start - 1] === "(" ? start - 1 : start;
      const to = end + (text.slice(end, end + 8).match(CLOSING)?.[0].length ?? 0);
      const button = `<button class="term" popovertarget="${idOf(term)}">${text.slice(start, end)}</button>`;
      const tied = text.slice(from, start) + button + text.slice(end, to);
      result += `${text.slice(done, from)}<span class="unbroken">${tied}</span>`;
      done = to;
    }
    return result + text.slice(done);
  }

  const linkedParts = parts.map(({ markup }) => {
    const linked = new Set<Term>();
    return new Html(
      markup.replace(MARKUP, (whole, _, text?: string) => (text ? link(text, linked) : whole)),
    );
  });
  return { parts: linkedParts, definitions: definitionList(GLOSSARY.filter((t) => used.has(t))) };
}

/** Each entry is both a row of the list and the popover that its term's buttons open. */
function definitionList(terms: Term[]): Content {
  const entries = terms.map(
    (term) =>
      html`<div id="${idOf(term)}" popover><dt>${term.name}</dt><dd>${term.meaning}</dd></div>`,
  );
  return html`<dl class="glossary">${entries}</dl>`;
}
