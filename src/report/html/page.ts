import { createHash } from "node:crypto";
import { win32 } from "node:path";
import type { DataSummary } from "../../analyses/result.js";
import type { SourceFile } from "../../data/dataset.js";
import { type Definition, dataSize } from "../../wording/report/names.js";
import { FRAME, TERMS } from "../../wording/report/page.js";
import type { Figure } from "../figures/figure.js";
import { linkTerms } from "./glossary.js";
import { type Content, Html, html } from "./html.js";
import { SCRIPT } from "./script.js";
import { STYLESHEET } from "./stylesheet.js";

export interface Section {
  /** One or two words for the list of contents. */
  name: string;
  heading: string;
  body: Content;
  /** The figures in `body`, which are also saved as files. */
  figures?: Figure[];
}

/** Data that has no labels, already put in words. */
export interface DescribedData {
  files: SourceFile[];
  size: string;
  facts: Definition[];
}

export interface Page {
  /** The answer, in a sentence. */
  headline: string;
  /** What was run, and on what. Both are named above the headline. */
  kind: string;
  data: DataSummary | DescribedData;
  /** The user's other words that sentences may hold: the names of models, columns and so on. */
  names: (string | undefined)[];
  opening: Content;
  /** A section that has nothing to show is `undefined`. */
  sections: (Section | undefined)[];
}

/** Without its folder, which may name the user. Windows's rules split at either kind of slash. */
export function fileName(file: SourceFile): string {
  return win32.basename(file.path);
}

/** One file that loads nothing, and can run no script but ours. */
export function renderPage({ headline, kind, data, names, opening, sections }: Page): string {
  const files = data.files.map(fileName);
  const [size, labels] =
    "size" in data ? [data.size, []] : [dataSize(data), Object.values(data.labels)];
  const kicker = [kind, ...files.slice(0, 1), size].join(" · ");
  const present = sections.filter((section) => section !== undefined);
  const { parts, definitions } = linkTerms(
    [opening, ...present.map(({ body }) => body)].map((part) => html`${part}`),
    [...labels, ...files, ...names].filter((name) => name !== undefined),
  );
  const [linkedOpening, ...linkedBodies] = parts;
  const all = [
    ...present.map((section, i) => ({ ...section, body: linkedBodies[i] })),
    { ...TERMS, body: html`<p>${TERMS.intro}</p>${definitions}` },
  ];
  const anchor = (section: Section) => section.name.toLowerCase().replaceAll(" ", "-");
  const links = all.map((section) => html`<a href="#${anchor(section)}">${section.name}</a>`);
  const bodies = all.map(
    (section) => html`<section id="${anchor(section)}">
      <h2>${section.heading}</h2>
      ${section.body}
    </section>`,
  );
  const hash = createHash("sha256").update(SCRIPT).digest("base64");
  // To become a PNG, a figure is loaded as an image from a data URL.
  const policy = `default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${hash}'`;
  return html`<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <meta http-equiv="Content-Security-Policy" content="${policy}">
      <title>${kicker}</title>
      <style>${new Html(STYLESHEET)}</style>
    </head>
    <body>
      <header>
        <p class="kicker">${kicker}</p>
        <h1>${headline}</h1>
        ${linkedOpening}
        <nav aria-label="${FRAME.contents}">${links}</nav>
      </header>
      <main>${bodies}</main>
      <footer>${FRAME.footer}</footer>
      <script>${new Html(SCRIPT)}</script>
    </body>
    </html>
  `.markup;
}
