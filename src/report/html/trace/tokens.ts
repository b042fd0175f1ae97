import { printable, shorten } from "../../printable.js";
import { type Html, html } from "../html.js";

const CHIP =
  "display:inline-block;margin:1px 0;padding:0 .25em;white-space:pre;background:var(--panel)";

/** Each token in a box of its own, which shows a leading space. */
export function tokenList(tokens: readonly string[]): Html {
  const chips = tokens.map(
    (token) => html`<code style="${CHIP}"><bdi>${shorten(printable(token), 16)}</bdi></code> `,
  );
  return html`${chips}`;
}
