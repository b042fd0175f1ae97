import { readFileSync } from "node:fs";
import { parseHTML } from "linkedom";
import { expect, test } from "vitest";
import { linkTerms } from "../../src/report/html/glossary.js";
import { html } from "../../src/report/html/html.js";
import { renderPage } from "../../src/report/html/page.js";
import { studyPage } from "../../src/report/html/study/page.js";
import { GLOSSARY } from "../../src/wording/glossary.js";
import { madeUp } from "./results.js";

const textsOf = (markup, selector) =>
  [...parseHTML(markup).document.querySelectorAll(selector)].map((node) => node.textContent);

function linked(content, names = []) {
  const original = html`<p>${content}</p>`;
  const { markup } = linkTerms([original], names).parts[0];
  expect(textsOf(markup, "p")).toEqual(textsOf(original.markup, "p"));
  return textsOf(markup, ".term");
}

test("docs/glossary.md has the same definitions, in alphabetical order", () => {
  const page = readFileSync(new URL("../../docs/glossary.md", import.meta.url), "utf8");
  const entries = page.split(/\r?\n\r?\n/).filter((paragraph) => paragraph.startsWith("**"));
  expect(entries.map((entry) => entry.trim().replace(/\s+/g, " "))).toEqual(
    GLOSSARY.map(({ name, meaning }) => `**${name}**: ${meaning}`),
  );
  const names = GLOSSARY.map(({ name }) => name.toLowerCase());
  expect(names).toEqual(names.toSorted());
});

test("every form of every term leads to its own definition", () => {
  for (const { name, also = [], meaning } of GLOSSARY) {
    for (const form of [name, ...also]) {
      const { parts, definitions } = linkTerms([html`<p>See ${form}.</p>`], []);
      const { document } = parseHTML(html`<div>${parts}${definitions}</div>`.markup);
      const id = document.querySelector(".term").getAttribute("popovertarget");
      expect(document.getElementById(id).textContent).toBe(name + meaning);
    }
  }
});

test("a term is linked once, as a whole word, and the longest term wins", () => {
  expect(linked("Probes (p < 0.001) beat a bag of tokens: the probe's AUROC.")).toEqual([
    "Probes",
    "p",
    "bag of tokens",
    "AUROC",
  ]);
  expect(linked("Add --position, see pair_1/decoy, scores.csv, a heading or a folder.")).toEqual(
    [],
  );
});

test("a user's words are never linked", () => {
  const names = ["my head", 'a "twin" & fold'];
  const sentence = `In my head, “probe” and "layer" and "${names[1]}" have a residual and a head.`;
  expect(linked(sentence, names)).toEqual(["residual", "head"]);
  expect(linked(html`<bdi>probe</bdi> <code>layer</code> <b title="fold">token</b>`)).toEqual([
    "token",
  ]);
});

test("a page links its own sentences and the result's, but none of the user's texts", () => {
  const { study } = madeUp({ rows: 10, layers: 2, mark: " patching" });
  study.warnings = ["Guards were used.", `The id ${study.prompts[0].id} is odd.`];
  study.comparison = null;
  for (const model of study.models) {
    model.summary = `In ${model.name}, surprisal does as well.`;
    model.behaviour.sentence = `The answer moves towards "${model.behaviour.answers[0]}".`;
    for (const check of model.layers.flatMap((layer) => layer.checks)) check.reason = "Fine.";
  }
  const markup = renderPage(studyPage(study, "residprobe study patching"));
  expect(textsOf(markup, "header .term")).toEqual(expect.arrayContaining(["Guards", "surprisal"]));
  expect(textsOf(markup, ".term")).not.toContain("patching");
});
