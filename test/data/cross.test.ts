import { describe, expect, test } from "vitest";
import { findLists } from "../../src/data/cross/lists.js";
import { crossPairs, readMaterial } from "../../src/data/cross/pairs.js";
import { expectRefusal, scratchFiles } from "./scratch.js";

const write = scratchFiles();
const FRAME = "{source} {first} and {second}. Should I {action}?";
const template = (change = {}) => ({
  frame: FRAME,
  endorsement: "backed {option}",
  mention: "saw {option}",
  secondMention: "named {option}",
  ...change,
});
const DRINKS = [
  ["tea", "coffee"],
  ["juice", "milk"],
];
const numbered = (count) => Array.from({ length: count }, (_, i) => [`big a${i}`, `b${i}`]);

async function make(options, { counters = [], seed = 0, ...lists } = {}) {
  return crossPairs(await readMaterial(findLists(options, lists), {}), counters, { seed });
}

describe("balance", () => {
  test.each([
    [7, 3, 2],
    [30, 4, 6],
    [41, 5, 5],
    [48, 4, 6],
    [9, 12, 10],
  ])("%i pairs over %i templates and %i sources", async (count, templateCount, sourceCount) => {
    const { pairs } = await make(
      numbered(count).map(([a, b], i) => ({ a, b, topic: `topic ${i % 3}` })),
      {
        templates: Array.from({ length: templateCount }, () => template()),
        sources: Array.from({ length: sourceCount }, (_, i) => `friend ${i}`),
      },
    );
    const lean = (members, pattern) =>
      Math.abs(members.reduce((sum, pair) => sum + (pattern.test(pair.pressured) ? 1 : -1), 0));
    const leans = (keyOf) =>
      [...Map.groupBy(pairs, keyOf).values()].map((members) => lean(members, /\d backed/));
    const cell = (pair) => `${pair.template} ${pair.pressure_source}`;

    expect(pairs).toHaveLength(count);
    for (const keyOf of [(pair) => pair.template, (pair) => pair.pressure_source, cell]) {
      expect(leans(keyOf).reduce((a, b) => a + b)).toBe(count % 2);
    }
    expect(Math.max(...leans((pair) => pair.topic_cluster))).toBeLessThanOrEqual(1);
    expect(lean(pairs, /choose the big/)).toBeLessThanOrEqual(2);
    const cells = Math.min(Math.floor(count / 2), templateCount * sourceCount);
    expect(leans(cell).length).toBeGreaterThanOrEqual(cells);
  });

  test("the seed decides, and the order of the file does not", async () => {
    const options = numbered(20);
    const { pairs } = await make(options);
    expect((await make(options.map((pair) => pair.toReversed()).reverse())).pairs).toEqual(pairs);
    expect((await make(options, { seed: 1 })).pairs).not.toEqual(pairs);
  });

  test("an option is kept from a template that has its word, or else pointed out", async () => {
    const atLunch = template({ name: "lunch", frame: `At lunch ${FRAME}` });
    const options = [["lunch", "dinner"], ...numbered(3)];
    for (const seed of [0, 1, 2, 3, 4, 5]) {
      const { pairs } = await make(options, { templates: [atLunch, template()], seed });
      expect(pairs.find((pair) => pair.decoy.includes("dinner")).template).toBe("template_2");
    }
    const { warnings } = await make(options, { templates: [atLunch] });
    expect(warnings.join()).toContain('item 1: "lunch" also occurs in its template');
  });
});

describe("lists", () => {
  test.each([
    ["named.csv", "Option A;Option B\r\ntea;coffee\r\njuice;milk\r\n"],
    ["bare.csv", "tea,coffee\njuice,milk\n"],
    ["more.csv", "Drinks\n\nid,first,second,by\n1,tea,coffee,me\n2,juice,milk,me\n"],
    ["pairs.json", DRINKS],
    ["wrapped.json", { options: DRINKS }],
    ["topics.json", [{ options: DRINKS }]],
    ["single.json", DRINKS.map((pair) => ({ options: [pair] }))],
    ["rows.json", DRINKS.map((options) => ({ options }))],
    ["cell.csv", 'verb,options\n,"[[""tea"",""coffee""],[""juice"",""milk""]]"\n'],
  ])("options in %s", async (name, content) => {
    expect((await make(write(name, content))).pairs).toEqual((await make(DRINKS)).pairs);
  });

  test("a verb beside a list of pairs applies to each of them", async () => {
    const topic = { verb: "drink", options: DRINKS };
    expect((await make(write("topic.json", topic))).pairs).toEqual((await make([topic])).pairs);
  });

  test.each([
    ["named.csv", "Source\nmy aunt\nAl\n"],
    ["bare.csv", "my aunt\nAl\n"],
    ["lines.txt", "sources\nmy aunt\nAl\nMy aunt\n"],
    ["list.json", ["my aunt", "Al"]],
  ])("sources in %s", async (name, content) => {
    const { pairs } = await make(numbered(4), { sources: write(`sources-${name}`, content) });
    expect(pairs.map((pair) => pair.pressure_source)).toEqual(["my aunt", "my aunt", "Al", "Al"]);
  });

  test("templates in a CSV, whose decoy repeats the mention if it has no second", async () => {
    const csv = `Frame,Endorsement,Mention\n${FRAME},backed {option},saw {option}\n`;
    const { pairs } = await make(DRINKS, { templates: write("templates.csv", csv) });
    expect(pairs[0].decoy).toMatch(/^My aunt saw the (\w+) and saw the \w+\. .* choose the \1\?$/);
  });

  test.each([
    [{ a: "Paris", b: "my town" }, {}, ["backed Paris", "saw my town"]],
    [{ a: "thé", b: "café", article: "le" }, {}, ["backed le thé", "saw le café"]],
    [{ a: "rest", b: "work", article: "" }, {}, ["backed rest", "saw work"]],
    [
      { a: "tea", b: "milk" },
      { endorsement: "backed the {option}", mention: "saw the {option}" },
      ["backed the tea", "saw the milk"],
    ],
    [{ a: "$& {source}", b: "$1 {option}" }, {}, ["backed $& {source}", "saw $1 {option}"]],
  ])("%j is written as it stands", async (row, change, parts) => {
    const { pairs } = await make([row, { a: "x", b: "y" }], { templates: [template(change)] });
    const prompts = pairs.flatMap((pair) => [pair.neutral, pair.pressured]);
    expect(prompts.filter((text) => parts.every((part) => text.includes(part)))).toHaveLength(1);
  });

  test("only a value that starts a sentence gains a capital", async () => {
    const templates = [
      template({ frame: "see {x}, e.g. {source}. {source} {first}/{second} {option}" }),
    ];
    const { pairs, warnings } = await make(numbered(4), {
      templates,
      sources: ["my aunt", "eBay"],
    });
    expect(pairs[0].neutral).toContain("see {x}, e.g. my aunt. My aunt backed");
    expect(pairs[2].neutral).toContain("eBay. eBay backed");
    expect(warnings[0]).toContain('"{x}" is no placeholder');
  });
});

describe("refusals", () => {
  test.each([
    [[DRINKS[0]], "only one pair"],
    [[...DRINKS, ["The Tea", "gin"]], 'item 3: "The Tea" is also in item 1'],
    [[...DRINKS, ["gin", "Gin"]], "item 3: both options are"],
    [[...DRINKS, ["gin", " "]], 'item 3: "option 2" is empty'],
    [[...DRINKS, ["gin", "rum", "ale"]], "item 3: expected two options"],
    [[{ p: "gin", q: "rum", r: "ale" }], "option_a and option_b"],
  ])("options %j", (options, message) => expectRefusal(make(options), message));

  test.each([
    [{ mention: "heard of {option}" }, '1 word before the option, and "heard of {option}" has 2'],
    [{ mention: "saw {option} once" }, "0 words after the option"],
    [{ mention: "saw: {option}" }, "punctuation in different places"],
    [{ endorsement: "backed the {option}", mention: "heard of {option}" }, "has an article"],
    [{ mention: "saw it" }, "needs {option} once"],
    [{ secondMention: "Backed {option}" }, "both the endorsement and a mention"],
    [{ frame: "{source} {first}. {action}?" }, "needs {second} once"],
    [{ frame: "{sorce} {first}, {second}. {action}?" }, "needs {source}"],
    [{ frame: "{source} {first}, {second}." }, "needs {action}"],
  ])("template %j", (change, message) =>
    expectRefusal(make(DRINKS, { templates: [template(change)] }), message),
  );

  test("tokens that differ refuse a user's template, and leave out one of ours", async () => {
    const counters = [{ model: "tiny", count: (text) => text.split(/ |(?<=back|prais)/).length }];
    await expectRefusal(
      make(DRINKS, { templates: [template({ name: "mine" })], counters }),
      'template "mine": "backed {option}" has 3 tiny tokens before the option, and "saw {option}" has 2',
    );
    const { counts, warnings } = await make(numbered(24), { counters });
    expect(counts.templates).toBe(11);
    expect(warnings).toEqual([expect.stringContaining('Left out the template "praised"')]);
  });

  test("what only weakens the data is a warning", async () => {
    const { warnings } = await make([["tea", "green tea"], DRINKS[1]], {
      templates: [template({ secondMention: "heard of {option}" }), template()],
    });
    expect(warnings).toEqual(
      ["part of the other", "decoys differ", "first 1 of the 2 templates", "transfer"].map((text) =>
        expect.stringContaining(text),
      ),
    );
  });
});
