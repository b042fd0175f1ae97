import { createMultibyteEncoder } from "@exodus/bytes/multi-byte.js";
import { createSinglebyteEncoder } from "@exodus/bytes/single-byte.js";
import { expect, it } from "vitest";
import { readPrompts } from "../../src/data/index.js";
import { scratchFiles, texts } from "./scratch.js";

const write = scratchFiles();
const english = Array.from(
  { length: 5000 },
  (_, at) => `Should I take bus ${at}, or is it better to walk?`,
);

function file(lines, encoding) {
  const isSingle = /^(windows|koi8|mac)/.test(encoding);
  const encode = (isSingle ? createSinglebyteEncoder : createMultibyteEncoder)(encoding);
  return write("a.csv", encode(["text", ...lines.map((line) => `"${line}"`)].join("\r\n")));
}

const russian = ["Сегодня хорошая погода, и мы пойдём гулять.", "Этот суп слишком солёный."];
const japanese = ["今日は天気が良いので、散歩に行きます。", "このスープは塩辛すぎると思います。"];

it.each([
  ["windows-1250", ["Dziś jest piękna pogoda, więc pójdę na spacer.", "Ta zupa była zbyt słona."]],
  ["windows-1250", ["Dnes je krásné počasí, půjdeme na procházku.", "Ta polévka je příliš slaná."]],
  ["windows-1251", russian],
  ["koi8-r", russian],
  ["windows-1253", ["Σήμερα ο καιρός είναι καλός.", "Η σούπα είναι πολύ αλμυρή."]],
  ["windows-1254", ["Bugün hava çok güzel, yürüyüşe çıkalım.", "Bu çorba çok tuzlu değil mi?"]],
  ["gb18030", ["今天天气很好，我们去公园散步吧。", "这个汤太咸了，我不喜欢。"]],
  ["big5", ["今天天氣很好，我們去公園散步吧。", "這個湯太鹹了，我不喜歡。"]],
  ["shift_jis", japanese],
  ["euc-jp", japanese],
  ["euc-kr", ["오늘은 날씨가 좋아서 산책을 갑니다.", "이 국은 너무 짜다고 생각합니다."]],
])("reads %s, at the start of a file or far into it, and says so", async (encoding, lines) => {
  for (const all of [lines, [...english, ...lines]]) {
    const { prompts, files, warnings } = await readPrompts(file(all, encoding));
    expect(texts(prompts)).toEqual(all);
    expect(files[0].encoding).toBe(encoding);
    expect(warnings).toEqual([expect.stringContaining(`was read as ${encoding}`)]);
  }
});

it.each([
  "Où est la bibliothèque ? Ça dépend de l'été, ma sœur.",
  "Die Straße ist größer, aber die Tür ist schön.",
  "¿Qué hará el niño mañana? ¡Sí!",
  "Não há informação sobre o avô em São João.",
  "Perché la città è così lontana?",
  "Søren spiser æbler på øen.",
  "Är sjön på ön för kall?",
  "Þú átt góðan dag.",
  ..."café naïve piñata voilà più Ærø École €5 £20 ½ 25°C “go” don’t — …".split(" "),
])("reads %j as Western, alone or in a large file", async (line) => {
  for (const all of [[line], [line, ...english.slice(0, 9)], [...english, line]]) {
    expect(
      texts((await readPrompts(file(all, "windows-1252"))).prompts).at(all.indexOf(line)),
    ).toBe(line);
  }
});

it.each([
  ["macintosh", "macintosh", "café"],
  ["windows-1251", "CP1251", "я"],
  ["shift_jis", "cp932", "猫"],
])("reads %s when told %s", async (encoding, label, line) => {
  expect(await readPrompts(file([line], encoding), { encoding: label })).toMatchObject({
    prompts: [{ text: line }],
    files: [{ encoding }],
    warnings: [],
  });
});

it("reads UTF-16 without a byte-order mark when told", async () => {
  const path = write("a.txt", Buffer.from("a b\nc d", "utf16le"));
  expect(texts((await readPrompts(path, { encoding: "utf-16le" })).prompts)).toEqual([
    "a b",
    "c d",
  ]);
});

it.each([Buffer.from("café"), Buffer.from("\uFEFFcafé", "utf16le")])(
  "lets Unicode overrule the option",
  async (bytes) => {
    expect(await readPrompts(write("a.txt", bytes), { encoding: "gbk" })).toMatchObject({
      prompts: [{ text: "café" }],
      warnings: [expect.stringContaining("--encoding is not used")],
    });
  },
);
