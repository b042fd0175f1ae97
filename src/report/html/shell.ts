import { createHash } from "node:crypto";
import type { Figure } from "../figures/figure.js";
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

export interface Page {
  /** The answer, in a sentence. */
  headline: string;
  /** What was run on what, above the headline. */
  kicker: string;
  opening: Content;
  /** A section that has nothing to show is `undefined`. */
  sections: (Section | undefined)[];
}

/** One file that loads nothing, and can run no script but ours. */
export function renderPage({ headline, kicker, opening, sections }: Page): string {
  const present = sections.filter((section) => section !== undefined);
  const anchor = (section: Section) => section.name.toLowerCase().replaceAll(" ", "-");
  const hash = createHash("sha256").update(SCRIPT).digest("base64");
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}'`;
  const links = present.map((section) => html`<a href="#${anchor(section)}">${section.name}</a>`);
  const bodies = present.map(
    (section) => html`<section id="${anchor(section)}">
      <h2>${section.heading}</h2>
      ${section.body}
    </section>`,
  );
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
        ${opening}
        <nav aria-label="Contents">${links}</nav>
      </header>
      <main>${bodies}</main>
      <footer>Made with residprobe. The numbers behind this page are in results.json.</footer>
      <script>${new Html(SCRIPT)}</script>
    </body>
    </html>
  `.markup;
}
