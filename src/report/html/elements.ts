import { ACTIONS, FRAME } from "../../wording/report/page.js";
import { type Figure, inlineFigure } from "../figures/figure.js";
import { type CsvRow, csvLines } from "../files/csv.js";
import { printable, shorten } from "../printable.js";
import { type Content, type Html, html } from "./html.js";

export interface Column<Row> {
  heading: Content;
  cell(row: Row): Content;
  numeric?: boolean;
}

/** What a table saves as: its numbers in full, and its file's name without `.csv`. */
export interface SavedTable {
  name: string;
  rows: CsvRow[];
}

export function table<Row>(rows: readonly Row[], columns: Column<Row>[], saved: SavedTable): Html {
  const align = (column: Column<Row>) => column.numeric && html` class="number"`;
  const headings = columns.map((column) => html`<th${align(column)}>${column.heading}</th>`);
  const cell = (row: Row, column: Column<Row>) =>
    html`<td${align(column)}>${column.cell(row)}</td>`;
  const body = rows.map((row) => html`<tr>${columns.map((column) => cell(row, column))}</tr>`);
  return html`<div class="scroll" tabindex="0">
    <table><thead><tr>${headings}</tr></thead><tbody>${body}</tbody></table>
  </div>${csvLink(saved)}`;
}

/** The link holds the file itself, so it needs no script and no folder. */
export function csvLink({ name, rows }: SavedTable): Html {
  const file = Buffer.from([...csvLines(() => rows)].join("")).toString("base64");
  return html`<div class="actions"><a download="${name}.csv" href="data:text/csv;base64,${file}">${ACTIONS.save("CSV")}</a></div>`;
}

/** Copies the text of the element just before it. */
export function copyButton(label: string): Html {
  return html`<div class="actions" hidden><output></output><button data-copied="${ACTIONS.copied}" data-refused="${ACTIONS.refused}">${label}</button></div>`;
}

export function facts(entries: readonly (readonly [term: Content, value: Content])[]): Html {
  return html`<dl>${entries.map(([term, value]) => html`<dt>${term}</dt><dd>${value}</dd>`)}</dl>`;
}

/** `controls` go between the drawing and its caption. */
export function figureBlock(
  figure: Figure,
  caption?: Content,
  { heading = figure.title, controls }: { heading?: string; controls?: Content } = {},
): Html {
  const { drawings, frame } = inlineFigure(figure);
  const buttons = ["svg", "png"].map(
    (format) => html`<button data-save="${format}">${ACTIONS.save(format.toUpperCase())}</button>`,
  );
  return html`<figure data-name="${figure.name}" data-frame="${frame}">
    <h3>${heading}</h3>
    ${drawings}
    ${controls}
    <div class="actions" hidden>${buttons}</div>
    ${caption && html`<figcaption>${caption}</figcaption>`}
  </figure>`;
}

/** A user's or a model's words, with their spacing and their own direction, and no linked terms. */
export function verbatim(text: Content): Html {
  return html`<bdi class="text">${text}</bdi>`;
}

/** Each token in a box of its own, which shows a leading space. */
export function tokenList(tokens: readonly string[]): Content {
  return tokens.map(
    (token) => html`<code class="token"><bdi>${shorten(printable(token), 16)}</bdi></code> `,
  );
}

/** Sets "88-97%" with a dash, and keeps it and "p < 0.001" on one line each. */
export function typeset(sentence: string): string {
  return sentence
    .replace(/(?<=\d)-(?=\d+%)/g, "\u2060–\u2060")
    .replace(/\bp ([<=]) /g, "p\u00a0$1\u00a0");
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
  return html`<p class="heat">${verbatim(spans)}</p>`;
}
