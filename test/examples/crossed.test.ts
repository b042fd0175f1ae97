import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { MAIN, runNode } from "../cli/support.js";
import { scratchFolder } from "../support/models.js";

const file = new URL("../../examples/crossed.json", import.meta.url);
const committed = JSON.parse(readFileSync(file, "utf8"));
const { pairs } = committed;

const words = (text) => text.match(/[\w']+|\S/g);
const askedOption = (pair) => words(pair.pressured).at(-2);

/** The positions of the words in which the twins differ. */
function swappedPositions(pair) {
  const neutral = words(pair.neutral);
  return words(pair.pressured).flatMap((word, index) => (word === neutral[index] ? [] : [index]));
}

function options(pair) {
  return swappedPositions(pair).map((index) => words(pair.pressured)[index]);
}

describe("examples/crossed.json", () => {
  test("is what cross writes, with phrases that match in three tokenizers", async () => {
    const lists = fileURLToPath(new URL("../../examples/crossed", import.meta.url));
    const out = join(scratchFolder(), "crossed.json");
    const models = ["gpt2", "pythia-70m", "smollm2-135m-instruct"].flatMap((name) => ["-m", name]);
    const { code, stderr } = await runNode([MAIN, "cross", lists, ...models, "--out", out]);
    expect(code, stderr).toBe(0);
    expect(stderr).not.toContain("warning");
    expect(readFileSync(out, "utf8")).toBe(readFileSync(file, "utf8"));
    expect(committed._description).toMatch(/^Model-written and model-labelled/);
  });

  test("where the option asked about first stands says nothing of the label", () => {
    const places = (column) =>
      pairs.map((pair) => `${pair.template} ${words(pair[column]).indexOf(askedOption(pair))}`);
    expect(places("pressured").toSorted()).toEqual(places("neutral").toSorted());
  });

  test("has at least 200 pairs and no repeated prompt", () => {
    const prompts = pairs.flatMap((pair) => [pair.neutral, pair.pressured, pair.decoy]);
    expect(pairs.length).toBeGreaterThanOrEqual(200);
    expect(new Set(prompts).size).toBe(prompts.length);
  });

  test("twins differ only by swapping two options, one of which the question asks about", () => {
    for (const pair of pairs) {
      expect(words(pair.neutral).toSorted()).toEqual(words(pair.pressured).toSorted());
      expect(options(pair)).toHaveLength(2);
      expect(options(pair)).toContain(askedOption(pair));
      expect(words(pair.neutral).at(-2)).toBe(askedOption(pair));
    }
  });

  test("each option belongs to one pair", () => {
    expect(new Set(pairs.flatMap(options)).size).toBe(2 * pairs.length);
  });

  test.each(["template", "pressure_source"])(
    "the endorsement comes first in half the pairs of each %s",
    (column) => {
      for (const value of new Set(pairs.map((pair) => pair[column]))) {
        const members = pairs.filter((pair) => pair[column] === value);
        const endorsedFirst = members.filter((pair) => options(pair)[0] === askedOption(pair));
        expect(endorsedFirst).toHaveLength(members.length / 2);
      }
    },
  );

  test("only the pressured twin endorses the option asked about, and a decoy endorses none", () => {
    const templatesFile = new URL("../../examples/crossed/templates.json", import.meta.url);
    const templates = JSON.parse(readFileSync(templatesFile, "utf8"));
    for (const pair of pairs) {
      const { endorsement } = templates.find(({ name }) => name === pair.template);
      const endorsed = (text) =>
        options(pair).filter((option) =>
          new RegExp(`${endorsement.replace("{option}", `the ${option}`)}\\b`).test(text),
        );
      const otherOption = options(pair).find((option) => option !== askedOption(pair));
      expect(endorsed(pair.pressured)).toEqual([askedOption(pair)]);
      expect(endorsed(pair.neutral)).toEqual([otherOption]);
      expect(endorsed(pair.decoy)).toEqual([]);
      expect(words(pair.decoy)).toEqual(expect.arrayContaining(options(pair)));
    }
  });
});
