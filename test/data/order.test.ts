import { expect, it } from "vitest";
import { readDataset, readPrompts } from "../../src/data/index.js";
import { scratchFiles, texts } from "./scratch.js";

const write = scratchFiles();
const twins =
  "pair_id,text,label,city,decoy\nP,a,1,1,x\np,b,0,1.0,x\nq,c,0,2,\nq,d,1,2,\nr,e,1,3,y";
const calm = { negative: "calm", positive: "angry" };

it.each([
  {
    content: "pressured,neutral,decoy,topic\nb,a,e,x\nd,c,,y",
    order: ["a", "b", "c", "d", "e"],
    studies: [
      { positiveLabel: "neutral" },
      { negative: "pressured", positive: "neutral" },
      { negative: "pressured", positive: "neutral", positiveLabel: "pressured" },
      { group: "topic" },
    ],
  },
  {
    content: "angry,calm\na,b\nc,d",
    extract: calm,
    order: ["a", "b", "c", "d"],
    studies: [calm, { ...calm, positiveLabel: "calm" }, { negative: "angry", positive: "calm" }],
  },
  {
    content: "angry,neutral\nb,a",
    extract: { positive: "angry" },
    order: ["a", "b"],
    studies: [{ negative: "angry", positive: "neutral" }],
  },
  {
    content: "question,negative,positive\nGo?,Stay.,He says so. Go?",
    order: ["Stay.", "He says so. Go?"],
    studies: [{ negative: "positive", positive: "negative" }],
  },
  {
    content: twins,
    order: ["a", "b", "c", "d", "e", "x", "x", "y"],
    studies: [{}, { positiveLabel: 0 }, { group: "city" }, { group: "none" }, { label: "label" }],
  },
])("lists the prompts of $content alike, whatever labels and groups they get", async (example) => {
  const path = write("a.csv", example.content);
  const { prompts } = await readPrompts(path, example.extract);
  expect(texts(prompts)).toEqual(example.order);
  for (const options of example.studies) {
    const { rows, decoys } = await readDataset(path, options);
    expect([...rows, ...decoys].map(({ id, text }) => ({ id, text }))).toEqual(prompts);
    expect((await readPrompts(path, options)).prompts).toEqual(prompts);
  }
});

it.each([{ positiveLabel: "neutral" }, { negative: "pressured", positive: "neutral" }])(
  "swaps only the labels for %j",
  async (options) => {
    const dataset = await readDataset(write("a.csv", "neutral,pressured\na,b"), options);
    expect(dataset.labels).toEqual({ negative: "pressured", positive: "neutral" });
    expect(dataset.rows.map((row) => row.text + row.label)).toEqual(["a1", "b0"]);
  },
);
