import * as fc from "fast-check";
import { expect, test } from "vitest";
import { buildTree, inBatches } from "../../src/model/pass/prefix-tree.js";

const tokenLists = fc.array(fc.array(fc.nat(2), { minLength: 1, maxLength: 8 }), {
  minLength: 1,
  maxLength: 30,
});
const shared = (lists) => lists.map((tokens) => ({ tokens, ownFrom: tokens.length }));

test("every distinct prefix has exactly one slot", () =>
  fc.assert(
    fc.property(tokenLists, (lists) => {
      const [{ sequences }] = inBatches(shared(lists), 1000, 0);
      const prefixes = lists.flatMap((tokens) =>
        tokens.map((_, at) => tokens.slice(0, at + 1).join()),
      );
      expect(buildTree(sequences).tokens.length).toBe(new Set(prefixes).size);
    }),
    { seed: 1 },
  ));

test("batches hold every sequence once and fit, paths spell them, and own tokens are not shared", () =>
  fc.assert(
    fc.property(
      tokenLists,
      fc.integer({ min: 11, max: 60 }),
      fc.nat(3),
      fc.nat(8),
      (lists, most, spare, own) => {
        const all = lists.map((tokens, index) => ({ tokens, ownFrom: (own + index) % 9 }));
        const batches = inBatches(all, most, spare);
        expect(
          batches.flatMap(({ sequences }) => sequences.map((one) => all.indexOf(one))).sort(),
        ).toEqual([...all.keys()].sort());
        for (const { sequences, slots } of batches) {
          const { tokens, positions, parents, paths } = buildTree(sequences);
          expect(slots).toBe(tokens.length + spare * sequences.length);
          expect(slots).toBeLessThanOrEqual(most);
          for (const [index, path] of paths.entries()) {
            expect([...path].map((slot) => tokens[slot])).toEqual(sequences[index].tokens);
            expect([...path].map((slot) => positions[slot])).toEqual([...path.keys()]);
            expect([...path].map((slot) => parents[slot])).toEqual([-1, ...path.slice(0, -1)]);
            for (const slot of path.slice(sequences[index].ownFrom)) {
              expect(paths.filter((other) => other.includes(slot))).toHaveLength(1);
            }
          }
        }
      },
    ),
    { seed: 2 },
  ));

test("a prefix that each batch repeats does not leave a small batch over", () => {
  const lists = Array.from({ length: 100 }, (_, last) => [...Array(30).fill(0), last]);
  expect(inBatches(shared(lists), 100, 0).map(({ slots }) => slots)).toEqual([66, 94]);
});
