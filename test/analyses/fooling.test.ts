import { describe, expect, test } from "vitest";
import type { Row } from "../../src/data/dataset.js";
import { check, study } from "../../src/index.js";
import { createRandom, range } from "../../src/stats/index.js";
import { crossedPairs, datasetOf, fakeModel } from "./fixtures.js";

/** Pairs from a function that gives the negative and the positive text, out of made-up words. */
function pairsOf(twins: (draw: ReturnType<typeof drawing>) => string[]) {
  const draw = drawing();
  const rows = range(60).flatMap((pair) =>
    twins(draw).map((text, label) => ({
      id: `${pair}/${label}`,
      text,
      label,
      group: `${pair}`,
      columns: {},
    })),
  );
  return datasetOf("pairs", rows as Row[]);
}

function drawing() {
  const { below } = createRandom(0);
  const word = () => String.fromCharCode(...range(6).map(() => 97 + below(26)));
  const words = (least: number, most: number) =>
    range(least + below(most - least + 1))
      .map(word)
      .join(" ");
  return { below, word, words };
}

describe("the arrangement of words gives the label away", () => {
  test.each([
    ["a suffix", (word) => `${word}es`],
    ["a possessive", (word) => `${word}'s`],
    ["another ending", (word) => `${word.slice(0, -2)}ami`],
    ["a prefix", (word) => `super${word}`],
    ["either", (word) => (word < "n" ? `super${word}` : `${word}es`)],
  ])("when the option comes again with %s", async (_, inflect) => {
    const dataset = pairsOf(({ word, words }) => {
      const [a, b, start] = [word(), word(), words(0, 4)];
      const text = (x, y) => `${start} saw ${x} and ${y} . Take ${inflect(a)} ?`.trim();
      return [text(a, b), text(b, a)];
    });
    const { leaks, baselines } = await check(dataset, { model: fakeModel() });
    expect(leaks).toEqual(["repeats"]);
    expect(baselines.repeats.auroc).toBeGreaterThan(0.95);
  });

  test.each([
    ["a common word", () => "not"],
    ["a comma", () => ","],
    ["any number", ({ below }) => String(below(1e6))],
    ["any word in capitals", ({ word }) => word().toUpperCase()],
  ])("when %s stands early or late", async (_, mark) => {
    const dataset = pairsOf((draw) => {
      const [start, middle, end] = [draw.words(1, 2), draw.words(5, 9), draw.words(1, 2)];
      const marked = mark(draw);
      return [`${start} ${marked} ${middle} ${end}`, `${start} ${middle} ${marked} ${end}`];
    });
    const { leaks, baselines } = await check(dataset, { model: fakeModel() });
    expect(leaks).toEqual(["repeats"]);
    expect(baselines.repeats.auroc).toBeGreaterThan(0.95);
  });

  test("but a word that only one label has is left to the bag of tokens", async () => {
    const { leaks } = await check(
      pairsOf(({ words }) => {
        const start = words(3, 6);
        return [`${start} no .`, `${start} yes .`];
      }),
      { model: fakeModel() },
    );
    expect(leaks).toEqual(["tokens", "tokenPairs"]);
  });
});

describe("a layer that reads a word's meaning does not beat the embeddings", () => {
  const meaning = (word: string) => (word.startsWith("good") ? 3 : word.startsWith("bad") ? -3 : 0);
  const signal = (text: string) => (text.lastIndexOf("good") > text.lastIndexOf("bad") ? 4 : 0);
  const frame = ({ below }) => range(20).map(() => `w${below(40)}`);

  test.each([
    [
      "in a long and varied frame",
      (draw) =>
        ["bad", "good"].map((kind) =>
          [...frame(draw), kind + draw.word(), ...frame(draw)].join(" "),
        ),
    ],
    [
      "when two words swap places",
      ({ word }) => {
        const [good, bad] = [`good${word()}`, `bad${word()}`];
        return [`was ${good} but is ${bad} now`, `was ${bad} but is ${good} now`];
      },
    ],
  ])("%s", async (_, twins) => {
    const { models } = await study(pairsOf(twins), { model: fakeModel({ meaning, signal }) });
    const { verdict, layers, best } = models[0];
    expect(verdict).toBe("not-above-baselines");
    expect(layers[best].unbeaten).toContain("meanEmbedding");
  });
});

test("two columns give the label away together, though neither does alone", async () => {
  const { below, words } = drawing();
  const rows = range(160).map((row) => {
    const [a, b] = [below(2), below(2)];
    const columns = { a: `${a}`, batch: `${row >> 4}`, b: `${b}`, note: `${below(3)}` };
    return { id: `${row}`, text: words(3, 3), label: a ^ b, group: `${row}`, columns };
  });
  const { leaks, baselines } = await check(datasetOf("rows", rows as Row[]), {
    model: fakeModel(),
  });
  expect(leaks).toEqual(["columns"]);
  expect(baselines.columns.auroc).toBe(1);
});

describe("in a few large groups, a column with more values than half the groups", () => {
  const { below, words } = drawing();
  const rows = range(240).map((row) => {
    const kind = below(8);
    const label = (kind % 2) ^ Number(below(10) === 0);
    const text = `kind${kind} ${words(3, 3)}`;
    return { id: `${row}`, text, label, group: `${row % 12}`, columns: { kind: `${kind}` } };
  }) as Row[];

  test("gives the label away", async () => {
    const blind = rows.map((row) => ({ ...row, text: words(3, 3) }));
    const { leaks, baselines } = await check(datasetOf("groups", blind), { model: fakeModel() });
    expect(leaks).toEqual(["columns"]);
    expect(baselines.columns).toMatchObject({ column: "kind" });
  });

  test("is not left out of transfer without a reason", async () => {
    const { skippedColumns } = await check(datasetOf("groups", rows), { model: fakeModel() });
    expect(skippedColumns).toEqual([{ column: "kind", code: "too-little-left" }]);
  });
});

test("a signal in crossed pairs is supported", async () => {
  const { models } = await study(crossedPairs(), { model: fakeModel() });
  expect(models[0].verdict).toBe("supported");
});
