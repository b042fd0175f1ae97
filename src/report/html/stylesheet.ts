import { DARK, LIGHT, type Palette, SANS } from "../palette.js";

function properties(palette: Palette): string {
  return Object.entries(palette)
    .map(([name, color]) => `--${name}: ${color};`)
    .join(" ");
}

const SIDEWAYS =
  "display: inline-block; writing-mode: vertical-rl; rotate: 180deg; white-space: nowrap;";

export const STYLESHEET = `
:root {
  ${properties(LIGHT)}
  --sans: ${SANS};
  --serif: Charter, "Bitstream Charter", "Sitka Text", Cambria, Georgia, "Liberation Serif", serif;
  --mono: ui-monospace, "Cascadia Mono", Consolas, "Liberation Mono", monospace;
  color-scheme: light dark;
}
@media screen and (prefers-color-scheme: dark) { :root { ${properties(DARK)} } }

* { box-sizing: border-box; }
[hidden] { display: none !important; }
body {
  max-width: 752px; margin: 0 auto; padding: 2rem 16px 4rem;
  background: var(--paper); color: var(--ink);
  font: 1rem/1.55 var(--sans); overflow-wrap: break-word; text-size-adjust: 100%;
}
h1, h2 { font-family: var(--serif); font-weight: 600; text-wrap: balance; }
h1 { margin: .35rem 0 .8rem; font-size: clamp(1.25rem, 4vw, 1.9rem); line-height: 1.15; }
h2 { margin: 0 0 .5rem; font-size: 1.5rem; line-height: 1.25; }
h3 { margin: 1.75rem 0 .4rem; font-size: 1rem; font-weight: 600; }
p, ul { margin: 0 0 .8rem; }
ul { padding-left: 1.2rem; }
a { color: var(--blue); text-underline-offset: .2em; }
section { margin-top: 3rem; padding-top: 1.5rem; border-top: 1px solid var(--rule); }
code, pre { font: .8125rem/1.5 var(--mono); overflow-wrap: anywhere; }
pre, blockquote { margin: 0 0 1rem; padding: .8rem 1rem; background: var(--panel); border-radius: 4px; }
pre { white-space: pre-wrap; }
blockquote { font: 1.0625rem/1.55 var(--serif); }
summary { margin: .6rem 0; color: var(--blue); font-size: .875rem; cursor: pointer; }
nav { display: flex; flex-wrap: wrap; gap: .3rem 1.1rem; margin-top: 1.5rem; font-size: .875rem; }
footer { margin-top: 3rem; }
.kicker, .note, figcaption, footer { color: var(--muted); font-size: .875rem; }
.kicker { margin: 0; }
.lead { font: 1.0625rem/1.5 var(--serif); }
.text { white-space: pre-wrap; overflow-wrap: anywhere; unicode-bidi: plaintext; }
.warnings { margin: 1.25rem 0; padding: .7rem 1rem; background: var(--panel); font-size: .875rem; }
.warnings ul { margin: .2rem 0 0; }

.answers { display: grid; grid-template-columns: repeat(auto-fit, minmax(max(9rem, 40%), 1fr)); gap: .75rem 4%; margin-bottom: .6rem; }
.answers > div { min-width: 0; padding-top: .5rem; border-top: 2px solid var(--ink); }
.answers h3 { margin: 0 0 .3rem; line-height: 1.3; }
.answers h3 span { font-weight: 400; }
.answers p { margin: .2rem 0 0; font-size: .9375rem; }
.steps { margin: 0; padding: 0; list-style: none; font-size: .9375rem; line-height: 1.35; }
.steps li { margin: .3rem 0; padding-left: 1.3em; }
.steps [role="img"] { float: left; margin-left: -1.3em; }
.steps b, .next b { font-weight: 600; }
.several .steps, .notes { font-size: .875rem; line-height: 1.3; }
.next { display: grid; grid-template-columns: minmax(0, 1fr) auto; margin: .7rem 0 1.75rem; padding: .6rem .8rem; border-left: 3px solid var(--blue); background: var(--panel); line-height: 1.4; }
.next p { grid-column: 1 / -1; margin: 0; }
.next pre { max-height: 6.4em; margin: .4rem 0 0; padding: .2rem .4rem; overflow-y: auto; background: var(--paper); }
.next pre span { display: inline-block; max-width: 100%; }
.next .actions { flex-direction: column-reverse; flex-wrap: nowrap; max-width: 5rem; margin: .3rem -.5rem 0 .2rem; }
.findings { margin: 0 0 1.5rem; padding: .7rem 0 0 1.4rem; border-top: 2px solid var(--ink); font-size: .9375rem; line-height: 1.45; }
.findings b { display: block; font-size: 1rem; font-weight: 600; }
.findings em { color: var(--blue); font-style: normal; }
.dialogue { min-width: 0; font-size: .875rem; line-height: 1.4; break-inside: avoid; }
.dialogue p { display: grid; grid-template-columns: 3.4rem minmax(0, 1fr); margin: 0 0 .25rem; padding: .3rem .5rem; border-radius: 4px; background: var(--panel); }
.dialogue b { color: var(--muted); font-weight: 500; }

figure { margin: 1rem 0 1.5rem; break-inside: avoid; }
figure h3 { margin-top: 0; }
figcaption { margin-top: .4rem; }
svg { display: block; max-width: 100%; height: auto; overflow: visible; font-family: var(--sans); }
svg text { white-space: pre; }
.narrow { display: none; }
.panels { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 320px), 1fr)); gap: 0 2rem; }
.picker { display: flex; align-items: center; gap: .75rem; max-width: 343px; font-size: .875rem; }
.picker input { flex: 1; min-width: 0; height: 2rem; accent-color: var(--blue); }
.picker output { min-width: 1.2rem; font-variant-numeric: tabular-nums; }

.scroll { margin: .75rem 0 1rem; overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-size: .875rem; line-height: 1.4; font-variant-numeric: tabular-nums; }
th, td { padding: .4rem .9rem .4rem 0; border-bottom: 1px solid var(--rule); text-align: left; vertical-align: baseline; }
th:last-child, td:last-child { padding-right: 0; }
thead th { line-height: 1.25; border-color: var(--muted); color: var(--muted); font-weight: 500; vertical-align: bottom; }
tr { break-inside: avoid; }
.number { text-align: right; }
td.number { white-space: nowrap; }
.tall { max-height: min(34rem, 75vh); overflow-y: auto; padding-right: .5rem; }
td small { display: block; color: var(--muted); font-size: .75rem; overflow-wrap: anywhere; }
dl { display: grid; grid-template-columns: minmax(6rem, 12rem) minmax(0, 1fr); gap: .45rem 1rem; margin: 1rem 0; font-size: .875rem; }
dt { font-weight: 600; }
dd { margin: 0; }

.actions { display: flex; flex-wrap: wrap; justify-content: flex-end; align-items: center; gap: 0 .25rem; margin: -.75rem -.5rem .25rem 0; color: var(--muted); font-size: .8125rem; }
figure .actions { margin-top: 0; margin-bottom: -.4rem; }
.actions a, .actions button { padding: .4rem .5rem; border: 0; border-radius: 4px; background: none; color: var(--blue); font: inherit; text-decoration: none; cursor: pointer; }
.actions a:hover, .actions button:hover { background: var(--panel); }

.term { padding: 0; border: 0; background: none; color: inherit; font: inherit; text-decoration: underline dotted var(--muted); text-underline-offset: .2em; cursor: help; user-select: text; }
.unbroken { white-space: nowrap; }
.term:hover { color: var(--blue); }
.glossary { display: block; }
.glossary > div { color: inherit; }
.glossary > div:not(:popover-open) { display: grid; grid-template-columns: minmax(6rem, 12rem) minmax(0, 1fr); gap: 0 1rem; position: static; width: auto; margin: 0 0 .45rem; padding: 0; border: 0; background: none; }
.glossary > :popover-open { inset: auto 0 1rem; width: min(34rem, 100% - 2rem); padding: .8rem 1rem; border: 1px solid var(--muted); border-radius: 6px; background: var(--panel); box-shadow: 0 4px 24px #0005; font-size: 1rem; }
.glossary > :popover-open dd { margin: 0; }

.filters { display: flex; flex-wrap: wrap; align-items: center; gap: .5rem 1rem; color: var(--muted); font-size: .8125rem; }
.filters label { min-width: 0; }
.filters label:has(select) { flex: 1 1 9rem; max-width: 15rem; }
.filters select { display: block; width: 100%; height: 2rem; border: 1px solid var(--rule); border-radius: 4px; background: var(--paper); color: var(--ink); font: inherit; }
.filters div { display: flex; flex-basis: 100%; justify-content: space-between; align-items: center; }
.filters input { width: 1.1rem; height: 1.1rem; margin: .4rem .2rem .4rem 0; vertical-align: middle; accent-color: var(--blue); }
.twins { table-layout: fixed; }
.twins td { padding-block: .6rem; }
.turn { margin-top: .25rem; }
.turn > i { display: block; color: var(--muted); font-size: .75rem; }
.scores { margin-bottom: .15rem; color: var(--muted); font-size: .8125rem; }
.scores > b { margin-right: .3rem; font-weight: 600; }
mark { border-radius: 2px; background: color-mix(in srgb, var(--purple) 22%, transparent); color: inherit; font-weight: 600; }

.grid th, .grid td { padding: .25rem .3rem; text-align: center; }
.grid th:first-child { text-align: left; }
.grid tbody th { font-weight: 400; white-space: nowrap; }
.grid thead th { font-size: .78rem; }
.grid .verdict { padding-left: .6rem; text-align: left; white-space: nowrap; }
.crowded .check { ${SIDEWAYS} }
.grid .best { background: var(--panel); }
.grid .best th { font-weight: 700; }
dt:has(> [role="img"]) { padding-left: 1.2em; }
dt > [role="img"] { float: left; margin-left: -1.2em; }
.passed { color: var(--blue); font-weight: 700; }
.failed { color: var(--orange); font-weight: 700; }
.inconclusive { font-weight: 700; }
.not-run, .not-applicable { color: var(--muted); }
.key > span { margin-right: .9rem; white-space: nowrap; }

.heat { margin: .15rem 0 1rem; line-height: 1.9; }
.heat bdi { display: block; }
.heat span { padding: .15em 0; }
.token { display: inline-block; margin: 1px 0; padding: 0 .25em; white-space: pre; background: var(--panel); }
.hash { font-size: .75rem; color: var(--muted); }
.up { background: color-mix(in srgb, var(--orange) calc(var(--heat) * 45%), transparent); }
.down { background: color-mix(in srgb, var(--blue) calc(var(--heat) * 45%), transparent); }
.up.strong { border-bottom: 2px solid var(--orange); }
.down.strong { border-bottom: 2px dotted var(--blue); }

@media screen and (max-width: 640px) {
  body { padding-top: .75rem; }
  .kicker { font-size: .75rem; line-height: 1.3; }
  .steps, .next { font-size: .875rem; line-height: 1.3; }
  .steps li { margin: .2rem 0; }
  .answers h3 { font-size: .9375rem; }
  .several .finding { display: none; }
  .several .steps b { font-weight: 400; }
  .next pre { font-size: .75rem; }
  .wide { display: none; }
  .narrow { display: block; }
  .narrow svg, .compact svg { width: 100%; max-width: 440px; }
  th, td { padding-right: .5rem; }
  .grid { font-size: .8125rem; }
  .grid th, .grid td { padding-inline: .1rem; }
  .grid thead .check { ${SIDEWAYS} }
  .grid td:nth-child(3) { padding-inline: .35rem; }
  .grid .verdict { min-width: 4.5rem; padding-left: .35rem; font-size: .75rem; line-height: 1.1; white-space: normal; }
  .twins, .twins tbody, .twins tr, .twins td { display: block; }
  .twins tr { padding: .4rem 0; border-bottom: 1px solid var(--muted); }
  .twins td { padding: .25rem 0; border: 0; }
  .twins td:empty { display: none; }
  dl, .glossary > div:not(:popover-open) { display: block; }
  dd { margin-bottom: .6rem; }
}
@page { margin: 16mm; }
@media print {
  :root { --paper: #fff; color-scheme: light; font-size: 14px; print-color-adjust: exact; }
  body { max-width: none; padding: 0; }
  nav, .picker, .actions, .filters, details:not([open]), .tall tbody tr:nth-child(n + 21) { display: none; }
  h2, h3, h2 + p { break-after: avoid; }
  section { margin-top: 1.75rem; }
  .scroll { max-height: none; overflow: visible; }
  p, dl, blockquote, .grid, .answers, .next { break-inside: avoid; }
  .panels { grid-template-columns: 1fr 1fr; }
  .term { text-decoration: none; }
  .next pre { max-height: none; }
}
`;
