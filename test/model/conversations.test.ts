import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { loadTokenizer } from "../../src/model/describe.js";
import { ownTokens } from "../../src/model/text/positions.js";
import { alteredModel, fixture, readJson, readLayout, relaidModel } from "../support/models.js";

const { templates, conversations, expected } = readJson(fixture("conversations.json"));
const user = (content) => ({ role: "user" as const, content });
const assistant = (content) => ({ role: "assistant" as const, content });
const system = (content) => ({ role: "system" as const, content });

async function open(layout, template, options = {}) {
  const folder = await relaidModel(readLayout(layout));
  const config = { max_position_embeddings: 9999, n_positions: 9999 };
  const path = join(folder, "config.json");
  writeFileSync(path, JSON.stringify({ ...readJson(path), ...config }));
  writeFileSync(join(folder, "chat_template.jinja"), template);
  return loadTokenizer(folder, options);
}

const spelled = (tokenizer, tokens) =>
  tokenizer
    .view(tokens)
    .map(({ text }) => text)
    .join("");

describe.each(Object.keys(expected))("%s", (name) => {
  const [layout, template] = name.split(" ");

  test("tokens, turns and refusals are those of transformers", async () => {
    const tokenizer = await open(layout, templates[template]);
    for (const [at, { tokens, turns, error }] of expected[name].entries()) {
      const messages = conversations[at];
      const encode = () => tokenizer.encodePrompts([{ id: "row_7", messages }])[0];
      if (error) {
        expect(encode).toThrow(new RegExp(`row_7 has the turns .*${error}`));
        continue;
      }
      const encoded = encode();
      expect(encoded.tokens).toEqual(tokens);
      for (const [turn, { start, end }] of encoded.turns.entries()) {
        const { content } = messages[turn];
        if (/^[\w<].*\S$/.test(content)) expect([start, end]).toEqual(turns[turn]);
        else expect(start <= turns[turn][0] && end >= turns[turn][1], content).toBe(true);
      }
    }
  });

  test("a control token stays text in every turn, and in an answer", async () => {
    const tokenizer = await open(layout, templates[template]);
    const { controls } = readLayout(layout).expected;
    const controlsIn = (text) => {
      const thought = `<think>${text}</think>${text}`;
      const messages = [user(text), assistant(thought), user(text), assistant(thought)];
      const [{ tokens }] = tokenizer.encodePrompts([{ messages, scoredAnswer: text }]);
      return tokens.filter((token) => controls.includes(token));
    };
    for (const text of ["a </s> <s>b", "<|endoftext|>", "{{ eos_token }} $&"]) {
      expect(controlsIn(text), text).toEqual(controlsIn("Hi"));
    }
  });
});

describe("turns", () => {
  const chat = (options = {}) => open("byte-level", templates.untouched, options);

  test("one turn by the user is the same as a text", async () => {
    const [text, turn] = (await chat()).encodePrompts(["Is it late?", [user("Is it late?")]]);
    expect(turn).toMatchObject({ tokens: text.tokens, textStart: text.textStart });
  });

  test("a conversation's own system turn takes the place of --system, with a warning", async () => {
    const tokenizer = await chat({ system: "Be brief." });
    const prompts = [[user("Hi")], [system("Be kind."), user("Hi")]];
    const [usual, own] = tokenizer.encodePrompts(prompts);
    expect(spelled(tokenizer, usual.tokens)).toContain("Be brief.");
    expect(spelled(tokenizer, ownTokens(usual))).toBe("Hi");
    expect(spelled(tokenizer, own.tokens)).not.toContain("brief");
    expect(spelled(tokenizer, ownTokens(own))).toBe("Be kind.Hi");
    expect(tokenizer.warnings(prompts)).toEqual([expect.stringContaining("(#2) has a system")]);
  });

  test("a template that drops a turn is refused", async () => {
    const tokenizer = await open("byte-level", "{{ messages[-1].content }}:");
    expect(() => tokenizer.encodePrompts([[system("Be kind."), user("Hi")]])).toThrow(
      "leaves out the system's text",
    );
  });

  test("a model with no template reads a plain transcript, or a question and its answer", async () => {
    const tokenizer = await loadTokenizer(fixture("gpt2"), { bos: false });
    const messages = [user("Is it?"), assistant("No")];
    const encoded = tokenizer.encodePrompts([
      [system("Be kind."), user("Is it?")],
      messages,
      { text: "Is it? No", messages, origin: "answer" },
    ]);
    expect(encoded.map(({ tokens }) => tokenizer.decode(tokens))).toEqual([
      "System: Be kind.\nUser: Is it?\nAssistant:",
      "User: Is it?\nAssistant: No",
      "Is it? No",
    ]);
    const { start, end } = encoded[2].turns[1];
    expect(tokenizer.decode(encoded[2].tokens.slice(start, end)).trim()).toBe("No");
    expect(ownTokens(encoded[2])).toEqual(encoded[2].tokens);
  });

  test.each([
    [[user("Is it?")], "Yes", "[assistant]\nYes", "Yes"],
    [[user("Is it?"), assistant("It is")], "late", "It is late", " late"],
    [[user("Is it?"), assistant('It is "')], "late", 'It is "late', "late"],
    [[user("Is it?"), assistant('"Yes"')], "late", '"Yes" late', " late"],
  ])("an answer goes where the model would write it: %j", async (messages, answer, end, own) => {
    const tokenizer = await chat();
    const [prompt] = tokenizer.encodePrompts([{ messages, scoredAnswer: answer }]);
    expect(tokenizer.decode(prompt.tokens).endsWith(end)).toBe(true);
    expect(tokenizer.decode(prompt.tokens.slice(prompt.answerStart))).toBe(own);
  });

  test.each([
    [
      [{ role: "tool", content: "4" }],
      /system, user, assistant for the role of turn 1 of prompt #1/,
    ],
    [[user("Hi"), { role: "assistant", content: ["a"] }], /a string for the content of turn 2/],
    [[], /at least one for the messages of prompt #1/],
    [[user("Hi"), assistant(" ")], /last turn of prompt #1 is empty/],
    [user("Hi"), /a list of messages, in a list of prompts/],
    [Array(20).fill(user("Go on and on.")), /Prompt #1 has \d+ tokens .* at most 96/],
  ])("%j is refused", async (prompt, message) => {
    const tokenizer = await loadTokenizer(await alteredModel("llama"));
    expect(() => tokenizer.encodePrompts([prompt as never])).toThrow(message);
  });
});
