import { expect, test } from "vitest";
import { toDataset } from "../../src/index.js";

test.each([
  ["labelled prompts", (row) => ({ text: `text ${row}`, label: row % 2 })],
  ["pairs", (row) => ({ negative: `no ${row}`, positive: `yes ${row}` })],
])("%s keep a respelled cell as it was written", (_, promptOf) => {
  const { rows } = toDataset(["US", "us"].map((word, row) => ({ ...promptOf(row), word })));
  expect(rows[0].written).toBeUndefined();
  expect(rows.at(-1)).toMatchObject({ columns: { word: "US" }, written: { word: "us" } });
});
