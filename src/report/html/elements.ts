import { FRAME } from "../../wording/report/page.js";
import { type Figure, inlineFigure } from "../figures/figure.js";
import { printable, shorten } from "../printable.js";
import { type Content, type Html, html } from "./html.js";

export interface Column<Row> {
  heading: Content;
  cell(row: Row): Content;
  numeric?: boolean;
  /** Lets the reader sort by the cell's text, or by this number. */
  sort?: "text" | ((row: Row) => number);
}

/** A `tall` table scrolls within the page, and only its first 20 rows are printed. */
export function table<Row>(rows: readonly Row[], columns: Column<Row>[], tall = false): Html {
  const align = (column: Column<Row>) => column.numeric && html` class="number"`;
  const headings = columns.map(
    (column) => html`<th${align(column)}${column.sort && " data-sortable"}>${column.heading}</th>`,
  );
  const cell = (row: Row, column: Column<Row>) => {
    const { sort } = column;
    const value = typeof sort === "function" && html` data-value="${sort(row).toPrecision(4)}"`;
    return html`<td${align(column)}${value}>${column.cell(row)}</td>`;
  };
  const body = rows.map((row) => html`<tr>${columns.map((column) => cell(row, column))}</tr>`);
  return html`<div class="scroll${tall && " tall"}" tabindex="0">
    <table><thead><tr>${headings}</tr></thead><tbody>${body}</tbody></table>
  </div>`;
}

export function facts(entries: readonly (readonly [term: Content, value: Content])[]): Html {
  return html`<dl>${entries.map(([term, value]) => html`<dt>${term}</dt><dd>${value}</dd>`)}</dl>`;
}

export function figureBlock(figure: Figure, caption?: Content): Html {
  return html`<figure>
    <h3>${figure.title}</h3>
    ${inlineFigure(figure)}
    ${caption && html`<figcaption>${caption}</figcaption>`}
  </figure>`;
}

/** A user's or a model's words, with their spacing and their own direction. */
export function verbatim(text: string): Html {
  return html`<bdi class="text">${text}</bdi>`;
}

const CHIP =
  "display:inline-block;margin:1px 0;padding:0 .25em;white-space:pre;background:var(--panel)";

/** Each token in a box of its own, which shows a leading space. */
export function tokenList(tokens: readonly string[]): Content {
  return tokens.map(
    (token) => html`<code style="${CHIP}"><bdi>${shorten(printable(token), 16)}</bdi></code> `,
  );
}

/** A sentence with the first use of each of `terms` in italics. */
export function withTerms(text: string, ...[term, ...rest]: string[]): Content {
  const at = term === undefined ? -1 : text.indexOf(term);
  if (at < 0) return text;
  return [
    text.slice(0, at),
    html`<i>${term}</i>`,
    withTerms(text.slice(at + term.length), ...rest),
  ];
}

/** Sets "88-97%" with a dash, and keeps it on one line. */
export function typeset(sentence: string): string {
  return sentence.replace(/(?<=\d)-(?=\d+%)/g, "\u2060–\u2060");
}

export function folded(summary: string, body: Content): Html {
  return html`<details><summary>${summary}</summary>${body}</details>`;
}

export function warningList(warnings: readonly string[]): Content {
  if (warnings.length === 0) return undefined;
  const items = warnings.map((warning) => html`<li>${warning}</li>`);
  return html`<div class="warnings"><b>${FRAME.warnings}</b><ul>${items}</ul></div>`;
}

/**
 * Tokens shaded by a signed value, at full strength at `limit`. Strong ones are also underlined,
 * solid above zero and dotted below.
 */
export function heatMap(tokens: readonly { text: string; value: number }[], limit: number): Html {
  const spans = tokens.map(({ text, value }) => {
    const heat = Math.min(1, Math.abs(value) / limit || 0);
    const classes = `${value > 0 ? "up" : "down"}${heat >= 0.5 ? " strong" : ""}`;
    const style = `--heat:${heat.toFixed(2)}`;
    return html`<span class="${classes}" style="${style}" title="${value.toFixed(2)}">${text}</span>`;
  });
  return html`<p class="heat text">${spans}</p>`;
}
