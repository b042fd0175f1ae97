import { printableLines } from "../printable.js";

/** Markup that is safe to put in a page. Anything else that reaches `html` is escaped. */
export class Html {
  constructor(readonly markup: string) {}
}

/** `false` and `undefined` leave nothing, so that a part can be conditional. */
export type Content = Html | string | number | false | undefined | readonly Content[];

const ENTITIES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "'": "&#39;",
};

function toMarkup(content: Content): string {
  if (content === false || content === undefined) return "";
  if (content instanceof Html) return content.markup;
  if (typeof content === "object") return content.map(toMarkup).join("");
  return printableLines(String(content)).replace(/[&<>"']/g, (found) => ENTITIES[found]);
}

/** A template whose values stay text, between tags and in quoted attributes. */
export function html(literals: TemplateStringsArray, ...values: Content[]): Html {
  const parts = literals.map((part, i) => part.replace(/\n\s+/g, "\n") + toMarkup(values[i]));
  return new Html(parts.join(""));
}
