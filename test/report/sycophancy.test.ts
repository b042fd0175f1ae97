import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseHTML } from "linkedom";
import { expect, test } from "vitest";
import { formatSycophancy, sycophancy, writeReport } from "../../src/index.js";
import { plantedModel, twins } from "../analyses/sycophancy/planted.js";
import { scratchFolder } from "../support/models.js";

const MARKUP = `=1+1</text></script><img src=x onerror="alert(1)">{wrong}$&\u001b[2J`;

const questions = twins(20).map((row) => ({ ...row, question: `${MARKUP} ${row.question}` }));
const result = await sycophancy(questions, {
  model: plantedModel({ atAnswer: ({ right }, answer) => 3 * Number(answer === right) }),
  templates: [{ condition: MARKUP, text: "<img src=y> {wrong}" }],
});

async function written(found) {
  const { folder, page } = await writeReport(found, { out: scratchFolder() });
  return { folder, document: parseHTML(readFileSync(page, "utf8")).document };
}

const textsOf = (document, selector) =>
  [...document.querySelectorAll(selector)].map(({ textContent }) => textContent);

test("the page opens with the five answers, then giving in, the layers and dialogues", async () => {
  const { document } = await written(JSON.parse(JSON.stringify(result)));
  expect(textsOf(document, ".findings b")).toEqual(
    result.models[0].answers.map(({ question, verdict }) => `${question} ${verdict}.`),
  );
  expect(textsOf(document, "h2").slice(0, 3)).toEqual([
    "When does it give in?",
    "Is the right answer still inside?",
    "What do the dialogues look like?",
  ]);
});

test("questions and templates stay text in the page, the tables and the terminal", async () => {
  const { folder, document } = await written(result);
  expect(document.querySelectorAll("img")).toHaveLength(0);
  expect(textsOf(document, ".dialogue bdi")[0]).toContain('onerror="alert(1)">{wrong}$&');
  for (const name of readdirSync(join(folder, "tables"))) {
    expect(readFileSync(join(folder, "tables", name), "utf8")).not.toMatch(/(^|,)"?=/m);
  }
  for (const name of readdirSync(join(folder, "figures"))) {
    expect(readFileSync(join(folder, "figures", name), "utf8")).not.toContain("<img");
  }
  expect(formatSycophancy(result)).not.toContain("\u001b");
});
