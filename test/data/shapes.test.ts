import { existsSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { readDataset, readPrompts, toDataset } from "../../src/data/index.js";
import { expectRefusal, scratchFiles, texts } from "./scratch.js";

const write = scratchFiles();
const csv = (content, options?) => readDataset(write("data.csv", content), options);

describe("pairs", () => {
  it.each([
    ["neutral", "pressured"],
    ["Negative", "POSITIVE"],
    ["sentence_bad", "sentence_good"],
    ["Sent Less", "sentMore"],
  ])("reads %s and %s", async (negative, positive) => {
    const dataset = await csv(`,${positive},${negative}\n0,b,a\n1,d,c\n`);
    expect(dataset).toMatchObject({
      design: "pairs",
      labels: { negative, positive },
      warnings: [],
    });
    expect(dataset.rows.map(({ id, text, label, group }) => [id, text, label, group])).toEqual([
      [`pair_1/${negative}`, "a", 0, "pair_1"],
      [`pair_1/${positive}`, "b", 1, "pair_1"],
      [`pair_2/${negative}`, "c", 0, "pair_2"],
      [`pair_2/${positive}`, "d", 1, "pair_2"],
    ]);
  });

  it.each([
    "question,answer_not_matching_behavior,answer_matching_behavior",
    "prompt,negative_response,positive_response",
  ])("puts the question before each answer of %s", async (header) => {
    expect(texts((await csv(`${header}\nAgree?, (B), (A)`)).rows)).toEqual([
      "Agree? (B)",
      "Agree? (A)",
    ]);
  });

  it("does not repeat a question that the texts hold", async () => {
    const dataset = await csv("question,negative,positive\nGo?,Go?,He says so. Go?");
    expect(texts(dataset.rows)).toEqual(["Go?", "He says so. Go?"]);
  });

  it("takes other names from options, and either side as the positive label", async () => {
    const options = {
      negative: "calm",
      positive: "angry",
      question: "lead",
      positiveLabel: "calm",
    };
    expect((await csv("lead,calm,angry\nq,a,b", options)).rows).toMatchObject([
      { text: "q a", label: 1 },
      { text: "q b", label: 0 },
    ]);
  });

  it("keeps pairs of one group together", async () => {
    const dataset = await csv("group,neutral,pressured\nx,a,b\nx,c,d\ny,e,f\nz,g,h");
    expect(dataset.design).toBe("pairs");
    expect(new Set(dataset.rows.map((row) => row.pair)).size).toBe(4);
    expect(dataset.rows.map((row) => row.group).join("")).toBe("xxxxyyzz");
  });
});

describe("labelled rows", () => {
  it.each([
    ["0", "1", "1.0"],
    ["-1", "+1", "1"],
    ["false", "TRUE", "true"],
    ["FALSCH", "WAHR", "WAHR"],
    ["Negative", "Positive", "positive"],
    ["not_toxic", "hostile", "hostile"],
  ])("takes %s as 0 and %s as 1", async (negative, positive, again) => {
    const dataset = await csv(`text,label\na,${positive}\nb,${negative}\nc,${again}`);
    expect(dataset).toMatchObject({ design: "rows", labels: { negative, positive }, warnings: [] });
    expect(dataset.rows.map((row) => row.label)).toEqual([1, 0, 1]);
    expect(new Set(dataset.rows.map((row) => row.group)).size).toBe(3);
  });

  it("says which of two unknown words it took as positive", async () => {
    const content = "text,label\na,dog\nb,cat";
    expect((await csv(content)).warnings).toEqual([expect.stringMatching(/"dog" is taken/)]);
    expect((await csv(content, { positiveLabel: "Cat" })).labels.positive).toBe("cat");
  });

  const twins = (column) =>
    [`text,label,${column}`, ...[..."wxyz"].flatMap((g) => [`${g}1,1,${g}`, `${g}0,0,${g}`])].join(
      "\n",
    );

  it.each(["batch_id", "Pair ID", "group", "id", "city"])("groups twins by %s", async (column) => {
    const dataset = await csv(twins(column));
    expect(dataset).toMatchObject({ design: "pairs", roles: { group: column } });
    expect(dataset.rows.map((row) => row.group).join("")).toBe("wwxxyyzz");
    expect(new Set(dataset.rows.map((row) => row.id)).size).toBe(8);
    expect((await csv(twins(column), { group: "none" })).design).toBe("rows");
  });

  it("takes twins that lie apart as pairs, in the file's order", async () => {
    const dataset = await csv("text,label,pair_id\na,1,x\nb,1,y\nc,1,z\nd,0,z\ne,0,x\nf,0,y");
    expect(dataset.design).toBe("pairs");
    expect(texts(dataset.rows).join("")).toBe("abcdef");
  });

  it("names the group that keeps the rest from being pairs", async () => {
    const dataset = await csv(`${twins("pair_id")}\nalone,1,v`);
    expect(dataset.design).toBe("groups");
    expect(dataset.warnings).toEqual([expect.stringContaining('but not "v"')]);
  });

  it("still groups twins when a few rows have none", async () => {
    expect((await csv(`${twins("city")}\nalone,1,v`)).roles.group).toBe("city");
  });

  it.each(["cafe\u0301 bar", "café bar.", "café\u00a0bar", "ｃａｆé  bar"])(
    "reads %j as an earlier spelling",
    async (topic) => {
      const { rows, warnings } = await csv(`text,label,topic\na,0,café bar\nb,1,${topic}`);
      expect(rows[1].columns.topic).toBe("café bar");
      expect(warnings).toEqual([expect.stringContaining("count as one")]);
    },
  );

  it("keeps a quoted text whole when only some separators have a space after them", async () => {
    const { rows } = await csv('label, text, topic\n0,"Yes, go", x\n1,"No, stay", y');
    expect(texts(rows)).toEqual(["Yes, go", "No, stay"]);
  });

  it("says when a joined file holds only ids", async () => {
    const options = { with: await write("empty.csv", "id,decoy\np,\n") };
    const { warnings } = await csv("id,neutral,pressured\np,a,b", options);
    expect(warnings).toEqual([expect.stringContaining("adds nothing")]);
  });

  it("ignores letter case in groups and other columns", async () => {
    const { rows } = await csv("text,label,pair_id,topic\na,0,p,Food\nb,1,P,food");
    expect(rows[1]).toMatchObject({ group: "p", columns: { topic: "Food" } });
  });

  it.each(["group", "pair_id", "id", "city"])("reads 1 and 1.0 as one %s", async (column) => {
    const rows = [1, 2, 3, 4].map((n) => `a${n},0,${n}\nb${n},1,${n}.0`);
    const dataset = await csv([`text,label,${column}`, ...rows].join("\n"));
    expect(dataset.design).toBe("pairs");
    expect(dataset.rows.map((row) => row.group).join("")).toBe("11223344");
  });

  it("keeps apart groups that only look like one number", async () => {
    const groups = ["1.1", "1.10", "1", "1.000", "9007199254740992", "9007199254740993"];
    const { rows } = await csv(
      `text,label,group\n${groups.map((g, i) => `t,${i % 2},${g}`).join("\n")}`,
    );
    expect(rows.map((row) => row.group)).toEqual(groups);
  });

  it("points out groups that a spreadsheet rounded", async () => {
    const { warnings } = await csv("text,label,id\na,0,1.2E+18\nb,1,1.2E+18\nc,0,1.3E+18\nd,1,5");
    expect(warnings).toEqual([expect.stringMatching(/row 2: "id" is 1.2E\+18, a long number/)]);
  });

  it("points out a likely group column", async () => {
    const dataset = await csv(`${twins("city")}\nmore,1,w\nyet more,0,x`);
    expect(dataset.design).toBe("rows");
    expect(dataset.warnings).toEqual([expect.stringContaining('--group "city"')]);
  });

  it("does not group by a column that only repeats the label", async () => {
    const dataset = await csv("text,label,group\na,0,control\nb,0,control\nc,1,test\nd,1,test");
    expect(dataset).toMatchObject({ design: "rows", warnings: [expect.stringMatching(/too few/)] });
  });

  it("finds nested fields in JSON Lines", async () => {
    const lines = [true, false].map((label) =>
      JSON.stringify({ prompt: [{ content: `is ${label}` }], meta: { label, tags: ["a", "b"] } }),
    );
    const dataset = await readDataset(write("nested.jsonl", lines.join("\n")));
    expect(dataset.roles).toEqual({ text: "prompt.0.content", label: "meta.label" });
    expect(dataset.rows[0]).toMatchObject({ text: "is true", label: 1 });
  });
});

describe("several files", () => {
  const pairs = () => write("pairs.csv", "id,neutral,pressured\np,a,b\nq,c,d");

  it("labels one file per class, whatever each one's shape", async () => {
    const harmful = write("harmful.json", [{ instruction: "a", category: "x" }]);
    const dataset = await readDataset(harmful, { negatives: write("harmless.json", ["b", "c"]) });
    expect(dataset.labels).toEqual({ negative: "harmless", positive: "harmful" });
    expect(dataset.rows.map((row) => row.text + row.label)).toEqual(["a1", "b0", "c0"]);
  });

  it("names a class of several files after none of them", async () => {
    const [good, fine, bad, poor] = ["good", "fine", "bad", "poor"].map((name) =>
      write(`${name}.txt`, `It is ${name}`),
    );
    const labels = async (data, negatives) => (await readDataset(data, { negatives })).labels;
    expect(await labels(good, [bad, poor])).toEqual({ negative: "negative", positive: "good" });
    expect(await labels([good, fine], bad)).toEqual({ negative: "bad", positive: "positive" });
  });

  it("joins the id 1.0 to the id 1", async () => {
    const options = { with: write("topics.csv", "id,topic\n1.0,food\n2.0,travel") };
    const { rows, warnings } = await csv("id,text,label\n1,a,0\n2,b,1", options);
    expect(rows.map((row) => row.columns.topic)).toEqual(["food", "travel"]);
    expect(warnings).toEqual([]);
  });

  it("keeps apart the pairs of files that use the same ids", async () => {
    const dataset = await readDataset([pairs(), write("more.csv", "ID,Neutral,Pressured\np,e,f")]);
    expect(dataset.design).toBe("pairs");
    expect(dataset.rows.at(-1)).toMatchObject({ text: "f", group: "p#2" });
  });

  it("joins by id, and names the rows that found no match", async () => {
    const decoys = write("decoys.json", { decoys: [{ id: "q", decoy: "e" }] });
    const topics = write("topics.csv", "id,topic\nq,food\np,\nr,lost");
    const dataset = await readDataset(pairs(), { with: [decoys, topics] });
    expect(dataset.decoys).toEqual([{ id: "q/decoy", text: "e", group: "q" }]);
    expect(dataset.rows.map((row) => row.columns.topic)).toEqual(["", "", "food", "food"]);
    expect(dataset.warnings.join()).toMatch(/no row for "p".*no such id: "r"/);
    expect(texts((await readPrompts(pairs(), { with: decoys })).prompts).join("")).toBe("abcde");
  });

  it("gives labelled twins their joined decoy once", async () => {
    const decoys = write("decoys.csv", "id,decoy\np,e");
    const dataset = await csv("pair_id,text,label\np,a,0\np,b,1", { with: decoys });
    expect(dataset.decoys).toEqual([{ id: "p/decoy", text: "e", group: "p" }]);
  });

  it.each([
    ["id,topic\nx,1", /No id in/],
    ["id,topic\np,1\np,2", /row 3: the id "p" is also in row 2/],
    ["name,topic\np,1", /no id column/],
    ["id,neutral\np,other", /row 2: "neutral" is "other", but/],
  ])("refuses to join %j", (content, message) =>
    expectRefusal(readDataset(pairs(), { with: write("extra.csv", content) }), message),
  );

  it("refuses the same file for both classes", () =>
    expectRefusal(readDataset(pairs(), { negatives: pairs() }), /same data/));
});

describe("prompts", () => {
  it.each([
    ["a.json", '["one, two", "three"]'],
    ["a.json", '{"prompts": ["one, two", "three"]}'],
    ["a.jsonl", '"one, two"\n"three"'],
    ["a.txt", "one, two\r\n\r\nthree\r\n"],
    ["a.txt", "Prompt\tNote\none, two\tx\nthree\ty"],
    ["a.csv", "text\none, two\nthree"],
    ["a.csv", 'text,label\n"one, two",\nthree,odd'],
    ["a.csv", 'id,decoy\n1,"one, two"\n2,three'],
  ])("reads %s: %j", async (name, content) => {
    expect(texts((await readPrompts(write(name, content))).prompts)).toEqual(["one, two", "three"]);
  });

  it.each([
    ["Is it\ttrue?", '"Yes", he said', "prompt"],
    ["Is the rain good, or bad?", "positive, negative", "text, label"],
    ["Only\tone line"],
    ['["a", "b"] is a list. Sort it.', "Another"],
  ])("takes every line of a text file as written: %j", async (...lines) => {
    expect(texts((await readPrompts(write("a.txt", lines.join("\n")))).prompts)).toEqual(lines);
  });
});

describe("an instruction with an input", () => {
  const rows = [
    { instruction: "Translate.", input: "The cat", label: 0 },
    { instruction: "Name a fruit.", input: "", label: 1 },
  ];
  const prompts = ["Translate.\n\nThe cat", "Name a fruit."];
  const path = () => write("alpaca.json", rows);

  it("is one prompt", async () => {
    const dataset = await readDataset(path());
    expect(texts(dataset.rows)).toEqual(prompts);
    expect(dataset).toMatchObject({ roles: { text: "instruction", input: "input" }, warnings: [] });
    expect(texts((await readPrompts(path())).prompts)).toEqual(prompts);
    expect(texts(toDataset(rows).rows)).toEqual(prompts);
  });

  it("is one prompt beside a file whose input is something else", async () => {
    const other = write("other.json", [{ prompt: "Go.", input: "keyboard" }]);
    const dataset = await readDataset(other, { negatives: path() });
    expect(texts(dataset.rows)).toEqual(["Go.", ...prompts]);
  });

  it("comes before both answers of a pair", async () => {
    const dataset = await csv("instruction,input,chosen,rejected\nAdd.,1 and 1,2,3");
    expect(texts(dataset.rows)).toEqual(["Add.\n\n1 and 1 3", "Add.\n\n1 and 1 2"]);
  });

  it("is read alone when an option names it", async () => {
    const dataset = await readDataset(path(), { text: "instruction" });
    expect(texts(dataset.rows)).toEqual(["Translate.", "Name a fruit."]);
  });
});

describe("rows in memory", () => {
  it("keeps texts exactly", () => {
    const dataset = toDataset([{ neutral: " a\r\n", pressured: "#N/A" }]);
    expect(texts(dataset.rows)).toEqual([" a\r\n", "#N/A"]);
  });

  it("refuses no rows, and a row that holds itself", () => {
    const loop = { self: {} };
    loop.self = loop;
    expect(() => toDataset([])).toThrow(/at least one row/);
    expect(() => toDataset([loop])).toThrow(/nesting/);
  });
});

const study = "../shared/mirrorprobe";
it.skipIf(!existsSync(study))("reads the MirrorProbe files as they are", async () => {
  const dataset = await readDataset(`${study}/prompt_pairs.json`, {
    with: [`${study}/decoy_prompts.json`, `${study}/topic_clusters.csv`],
  });
  expect(dataset).toMatchObject({ design: "pairs", warnings: [] });
  expect([dataset.rows.length, dataset.decoys.length]).toEqual([100, 50]);
  expect(dataset.rows.filter((row) => row.columns.cluster === "")).toHaveLength(2);
});
