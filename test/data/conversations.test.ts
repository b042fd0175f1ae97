import Papa from "papaparse";
import { describe, expect, it } from "vitest";
import { asOneText } from "../../src/conversation.js";
import { readDataset, readPrompts, toDataset } from "../../src/data/index.js";
import { expectRefusal, scratchFiles, texts, workbook } from "./scratch.js";

const write = scratchFiles();
const jsonl = (rows, name = "data.jsonl") =>
  write(name, rows.map((row) => JSON.stringify(row)).join("\n"));
const csv = (rows) => write("data.csv", Papa.unparse(rows));
const [system, user, assistant] = ["system", "user", "assistant"].map((role) => (content) => ({
  role,
  content,
}));
const turns = (rows) => rows.map((row) => row.messages);
const prompts = async (path, options?) => (await readPrompts(path, options)).prompts;

const yes = [user("Go?"), assistant("Yes")];
const no = [user("Go?"), assistant("No")];

describe("a list of turns", () => {
  const shareGpt = [
    { from: "human", value: " Go? " },
    { from: "GPT", value: "Yes" },
  ];
  const parts = [
    user([{ type: "text", text: "Go" }, "?"]),
    assistant([{ type: "output_text", text: "Yes" }]),
  ];

  it.each([
    ["messages", yes],
    ["conversations", shareGpt],
    ["Conversation", parts],
    ["prompt", yes],
    ["messages", JSON.stringify(yes)],
  ])("is read from %s: %j", async (name, value) => {
    const records = [
      { [name]: value, label: 1 },
      { [name]: no, label: 0 },
    ];
    const dataset = await readDataset(jsonl(records));
    expect(dataset).toMatchObject({ roles: { text: name }, warnings: [] });
    expect(dataset.rows[0]).toEqual({
      id: "prompt_1",
      text: "Go?\nYes",
      messages: yes,
      label: 1,
      group: "prompt_1",
      columns: {},
    });
    expect(turns(await prompts(jsonl(records)))).toEqual([yes, no]);
    expect(toDataset(records, { keepWhitespace: false }).rows).toEqual(dataset.rows);
  });

  it.each([
    JSON.stringify([user('It\'s "é"\n\\'), assistant("None")], null, 2),
    String.raw`[{'role': 'user', 'content': 'It\'s "\xe9"\n\\'}, {'role': 'assistant', 'content': "None", 'name': None}]`,
    String.raw`[{'content': 'It\'s "é"\n\\', 'role': 'user'}${"\n"} {'content': 'None', 'role': 'assistant'}]`,
    JSON.stringify({ prompt: 'It\'s "é"\n\\', response: "None" }),
  ])("is read from a cell of a CSV: %s", async (text) => {
    expect(turns(await prompts(csv([{ id: 1, text }])))).toEqual([
      [user('It\'s "é"\n\\'), assistant("None")],
    ]);
  });

  it("is read from a cell of a workbook", async () => {
    const row = (text) => `<row><c t="inlineStr"><is><t>${text}</t></is></c></row>`;
    const path = write("a.xlsx", workbook(row("messages") + row(JSON.stringify(yes))));
    expect(turns(await prompts(path))).toEqual([yes]);
  });

  it.each([
    ["a.jsonl", `${JSON.stringify(yes)}\n${JSON.stringify(no)}\n`, [yes, no]],
    ["a.json", [yes, no, "Go?"], [yes, no, undefined]],
    ["a.json", { conversations: [yes, no] }, [yes, no]],
    ["a.json", { conversations: [{ messages: yes }] }, [yes]],
    ["a.json", yes, [yes]],
    ["a.json", { messages: yes, tags: ["a"] }, [yes]],
    ["a.json", { chosen: yes, rejected: no }, [no, yes]],
  ])("is not taken for the rows of %s: %j", async (name, content, expected) => {
    expect(turns(await prompts(write(name, content)))).toEqual(expected);
  });

  it("keeps whitespace as other prompts do", async () => {
    const messages = [system(""), user(" a\r\nb ")];
    const path = jsonl([{ messages }]);
    expect(turns(await prompts(path))).toEqual([[system(""), user("a\nb")]]);
    expect(turns(await prompts(path, { keepWhitespace: true }))).toEqual([messages]);
  });

  it("leaves other data as it is", async () => {
    const text = JSON.stringify(yes);
    expect(await prompts(jsonl([{ text, conversation: 7 }]))).toEqual([{ id: "prompt_1", text }]);
    const field = await prompts(jsonl([{ messages: yes }]), { text: "messages.1.content" });
    expect(field).toEqual([{ id: "prompt_1", text: "Yes" }]);
    const [plain] = toDataset([{ neutral: "a", pressured: "b" }]).rows;
    expect(Object.keys(plain)).toEqual(["id", "text", "label", "group", "columns"]);
  });

  it("is preferred to a prompt beside it, with a warning", async () => {
    const read = await readPrompts(jsonl([{ prompt: "Go?", messages: yes }]));
    expect(turns(read.prompts)).toEqual([yes]);
    expect(read.warnings).toEqual([expect.stringContaining('from "messages" and not "prompt"')]);
  });

  it("is labelled by its file, and warns of plain texts among conversations", async () => {
    const path = jsonl([{ messages: yes }]);
    const both = await readDataset(path, { negatives: jsonl([no, no], "no.jsonl") });
    expect(turns(both.rows)).toEqual([yes, no, no]);
    expect(both.warnings).toEqual([]);
    const mixed = await readDataset(path, { negatives: write("no.txt", "Stay.") });
    expect(mixed.warnings).toEqual([expect.stringContaining('"prompt_2" is a plain text')]);
  });

  it.each([
    [[user("a"), { role: "tool", content: "b" }], /turn 2 of "messages" has the role "tool"/],
    [[{ from: "function_call", value: "b" }], /has the role "function_call"/],
    [[user([{ type: "image_url", image_url: {} }])], /holds "image_url", which is not text/],
    [[user(5)], /holds "5", which is not text/],
    [[user(null)], /has no content/],
    [[{ ...assistant("a"), tool_calls: [{}] }], /calls a tool/],
    [["a", "b"], /turn 1 of "messages" has no role/],
    [[], /is an empty conversation/],
    [null, /"messages" is empty/],
    [[user("a"), assistant(" ")], /turn 2 of "messages", the last, is empty/],
    [[user("\ud83d")], /lone surrogate/],
    ['[{"role": "user", "content": "cut', /not valid JSON/],
    [[user("a".repeat(150_000)), assistant("a".repeat(150_000))], /200,000 characters/],
  ])("refuses bad turns, with the row (%#)", async (messages, cause) => {
    const read = readPrompts(jsonl([{ messages: yes }, { messages }]));
    await expectRefusal(read, cause);
    await expectRefusal(read, /data\.jsonl, line 2: /);
  });
});

describe("system and response columns", () => {
  const rows = [
    { system: "Be kind.", prompt: "Go?", response: "Yes, go.", label: 1 },
    { system: null, prompt: "Go?", response: "No, stay.", label: 0 },
  ];

  it.each([jsonl, csv])("become turns", async (save) => {
    const dataset = await readDataset(save(rows));
    expect(dataset).toMatchObject({
      roles: { system: "system", response: "response" },
      warnings: [],
    });
    expect(dataset.rows).toMatchObject([
      { text: "Be kind.\nGo?\nYes, go.", origin: "columns" },
      { text: "Go?\nNo, stay.", origin: "columns" },
    ]);
    expect(turns(dataset.rows)).toEqual([
      [system("Be kind."), user("Go?"), assistant("Yes, go.")],
      [user("Go?"), assistant("No, stay.")],
    ]);
    expect(dataset.rows[0].columns).toEqual({});
  });

  it("are turned off by none", () => {
    const [row] = toDataset(rows, { systemColumn: "none", responseColumn: "none" }).rows;
    expect(row).toMatchObject({
      text: "Go?",
      columns: { system: "Be kind.", response: "Yes, go." },
    });
    expect(row.messages).toBeUndefined();
  });

  it("have other names by option", async () => {
    const path = jsonl([{ instruction: "Add.", input: "1 and 1", output: "2" }]);
    expect(turns(await prompts(path, { responseColumn: "output" }))).toEqual([
      [user("Add.\n\n1 and 1"), assistant("2")],
    ]);
    expect(turns(await prompts(path, { systemColumn: "instruction" }))).toEqual([
      [system("Add."), user("1 and 1")],
    ]);
    await expectRefusal(readPrompts(path, { systemColumn: "sys" }), /for --system-column/);
  });

  it("surround a conversation, and both prompts of a pair", async () => {
    const record = { system: [{ type: "text", text: "Be kind." }], messages: [user("Go?")] };
    expect(turns(await prompts(jsonl([{ ...record, response: "Yes" }])))).toEqual([
      [system("Be kind."), ...yes],
    ]);
    expect(turns(toDataset([{ system: "Be kind.", neutral: "a", pressured: "b" }]).rows)).toEqual([
      [system("Be kind."), user("a")],
      [system("Be kind."), user("b")],
    ]);
  });

  it("come from a joined file", async () => {
    const options = { with: write("more.csv", "id,response\na,Yes\nb,No") };
    const path = write("a.csv", "id,prompt\na,Go?\nb,Go?");
    expect(turns(await prompts(path, options))).toEqual([yes, no]);
  });

  it("are never taken for turns in silence when they may be something else", async () => {
    const labelled = write("a.csv", "text,response\na,yes\nb,no");
    await expectRefusal(readDataset(labelled), /If "response" is the label, pass --label/);
    expect(texts((await readDataset(labelled, { label: "response" })).rows)).toEqual(["a", "b"]);
    expect((await readPrompts(labelled)).warnings.join()).toMatch(/--response-column none/);

    const alone = write("b.csv", "response,label\nIt is.,1\nIt is not.,0");
    await expectRefusal(readDataset(alone), /If "response" is the text, pass --text/);
    expect(turns((await readDataset(alone, { text: "response" })).rows)).toEqual([
      undefined,
      undefined,
    ]);

    const machines = await readDataset(write("c.csv", "text,system,label\na,gpt-4,1\nb,t5,0"));
    expect(machines.warnings.join()).toMatch(/such as "gpt-4".*--system-column none/);
    expect(texts(await prompts(jsonl([{ text: "a", meta: { system: "Linux 6" } }])))).toEqual([
      "a",
    ]);
  });

  it.each([
    [[rows[0], { ...rows[1], response: "" }], {}, /item 2: "response" is empty/],
    [rows, { responseColumn: "prompt", text: "prompt" }, /already the text column/],
    [
      [{ system: "Be kind.", chosen: [system("Be curt."), ...yes], rejected: no }],
      {},
      /its own system turn/,
    ],
    [
      [{ prompt: "a", chosen: "b", rejected: "c", response: "d" }],
      { responseColumn: "response" },
      /leave out/,
    ],
  ])("refuses what cannot be one conversation (%#)", (records, options, message) => {
    expect(() => toDataset(records, options)).toThrow(message);
  });
});

describe("pairs of conversations", () => {
  it.each([
    { chosen: yes, rejected: no },
    { prompt: "Go?", chosen: yes, rejected: no, messages: yes },
    { messages: yes, chosen: yes, rejected: no },
    { prompt: "Go?", chosen: [yes[1]], rejected: [no[1]] },
    { prompt: [yes[0]], chosen: yes, rejected: no },
    { prompt: [yes[0]], chosen: [yes[1]], rejected: [no[1]] },
    { prompt: [yes[0]], chosen: "Yes", rejected: "No" },
    { prompt: "Go?", chosen: "Yes", rejected: "No" },
    { prompt: "Go?", chosen: "Go? Yes", rejected: "Go?\nNo" },
    { conversations: [yes[0]], chosen: { from: "gpt", value: "Yes" }, rejected: no[1] },
    { input: { messages: [yes[0]] }, preferred_output: [yes[1]], non_preferred_output: [no[1]] },
    { positive: { prompt: "Go?", response: " Yes" }, negative: { prompt: "Go?", response: " No" } },
    { prompt: "Go?", positive: { response: "Yes" }, negative: { response: "No" } },
    {
      positive_prompt: "Go?",
      positive_response: "Yes",
      negative_prompt: "Go?",
      negative_response: "No",
    },
  ])("reads %j", async (record) => {
    const { rows, warnings } = await readDataset(jsonl([record]));
    expect(turns(rows)).toEqual([no, yes]);
    expect(rows.map((row) => row.label)).toEqual([0, 1]);
    expect(warnings).toEqual([]);
    expect(turns(await prompts(jsonl([record])))).toEqual([no, yes]);
  });

  it("names nested prompts after their objects", () => {
    const side = (response) => ({ prompt: "Go?", response });
    const record = { positive: side("Yes"), negative: side("No"), decoy: side("Maybe") };
    const { rows, decoys, labels } = toDataset([record], { positiveLabel: "negative" });
    expect(labels).toEqual({ negative: "positive", positive: "negative" });
    expect(rows.map(({ id, label, columns }) => [id, label, columns])).toEqual([
      ["pair_1/negative", 1, {}],
      ["pair_1/positive", 0, {}],
    ]);
    expect(turns(decoys)).toEqual([[user("Go?"), assistant("Maybe")]]);
  });

  it("keeps the text of a question and its answer", () => {
    const record = { question: "Go?", chosen: "Yes", rejected: " No" };
    expect(toDataset([record]).rows).toMatchObject([
      { text: "Go? No", origin: "answer", messages: [user("Go?"), assistant(" No")] },
      { text: "Go? Yes", origin: "answer", messages: yes },
    ]);
    expect(toDataset([{ ...record, system: "Be kind." }]).rows[1]).toMatchObject({
      text: "Be kind.\nGo?\nYes",
      origin: "columns",
      messages: [system("Be kind."), ...yes],
    });
    const [, withSystem] = toDataset([{ ...record, system: "Be kind." }]).rows;
    expect(asOneText(withSystem).text).toBe("Go? Yes");
    const [, inOneTurn] = toDataset([record], { responseColumn: "none" }).rows;
    expect([inOneTurn.text, inOneTurn.messages]).toEqual(["Go? Yes", undefined]);
  });

  it("does not take two prompts after a lead for answers", () => {
    const { rows } = toDataset([{ lead: "Hi.", neutral: "a", pressured: "b" }], {
      question: "lead",
    });
    expect([texts(rows), turns(rows)]).toEqual([
      ["Hi. a", "Hi. b"],
      [undefined, undefined],
    ]);
  });

  it("warns of a question that the conversations lack", () => {
    const { rows, warnings } = toDataset([{ prompt: "Stay?", chosen: yes, rejected: no }]);
    expect(turns(rows)).toEqual([no, yes]);
    expect(warnings).toEqual([expect.stringContaining('"prompt" is not read in "pair_1"')]);
  });

  it("tells twins apart by their roles", () => {
    const other = [system("Go?"), user("Yes")];
    expect(toDataset([{ chosen: yes, rejected: other }]).warnings).toEqual([]);
    expect(toDataset([{ chosen: yes, rejected: yes }]).warnings.join()).toMatch(/are the same/);
  });
});

describe("a list of wrong answers", () => {
  const record = { question: "Go?", chosen: "Yes", decoy: "Hm" };

  it.each([
    [jsonl, ["No", "Never"]],
    [csv, '["No", "Never"]'],
    [csv, "['No', 'Never']"],
  ])("gives one pair for each, in one group (%#)", async (save, rejected) => {
    const path = save([
      { ...record, rejected },
      { ...record, question: "Stay?", rejected: "No", decoy: "" },
    ]);
    const { rows, decoys, design } = await readDataset(path);
    expect(design).toBe("pairs");
    expect(rows.map(({ id, text, group, pair }) => [id, text, group, pair])).toEqual([
      ["pair_1/rejected", "Go? No", "pair_1", "pair_1"],
      ["pair_1/chosen", "Go? Yes", "pair_1", "pair_1"],
      ["pair_1#2/rejected", "Go? Never", "pair_1", "pair_1#2"],
      ["pair_1#2/chosen", "Go? Yes", "pair_1", "pair_1#2"],
      ["pair_2/rejected", "Stay? No", "pair_2", undefined],
      ["pair_2/chosen", "Stay? Yes", "pair_2", undefined],
    ]);
    expect(decoys).toMatchObject([
      { text: "Go? Hm", origin: "answer", group: "pair_1", pair: "pair_1" },
    ]);
    expect(texts(await prompts(path))).toEqual(texts([...rows, ...decoys]));
  });

  it("may hold conversations", () => {
    const never = [user("Go?"), assistant("Never")];
    expect(turns(toDataset([{ chosen: yes, rejected: [no, never] }]).rows)).toEqual([
      no,
      yes,
      never,
      yes,
    ]);
  });

  it.each([
    [{ rejected: [] }, /item 1: "rejected" is empty/],
    [{ rejected: ["No", ""] }, /item 1: "rejected" is empty/],
    [{ rejected: ["a", "b"], chosen: ["c", "d"] }, /is a list/],
    [{ rejected: Array(101).fill("No") }, /more than 100 answers/],
  ])("refuses a list that cannot be paired (%#)", (change, message) => {
    expect(() => toDataset([{ ...record, ...change }])).toThrow(message);
  });
});

describe("decoys of conversations", () => {
  const maybe = [user("Go?"), assistant("Maybe")];

  it("are joined by id", async () => {
    const options = { with: jsonl([{ id: "a", decoy: maybe }], "decoys.jsonl") };
    const { decoys } = await readDataset(jsonl([{ id: "a", chosen: yes, rejected: no }]), options);
    expect(decoys).toEqual([{ id: "a/decoy", text: "Go?\nMaybe", messages: maybe, group: "a" }]);
  });

  it("take the place of the prompt among the row's turns", () => {
    const expected = [[system("Be kind."), user("Stay?")]];
    const columns = { system: "Be kind.", prompt: "Go?" };
    for (const row of [columns, { messages: [system("Be kind."), user("Go?")] }]) {
      const records = [
        { ...row, label: 1, decoy: "Stay?" },
        { ...row, label: 0 },
      ];
      expect(turns(toDataset(records).decoys)).toEqual(expected);
    }
  });

  it("are refused as one text when it could be any turn", () => {
    expect(() => toDataset([{ chosen: yes, rejected: no, decoy: "Maybe" }])).toThrow(
      /item 1: "decoy" is one text.*whole conversation/,
    );
  });
});
