import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { checkOutFile, saveOutFile } from "../../src/cli/files/destination.js";
import { openOutput } from "../../src/cli/files/output.js";
import { openReport } from "../../src/cli/files/report-folder.js";
import { InputError } from "../../src/errors.js";
import { writeAtomically } from "../../src/formats/atomic-write.js";
import { modelsFolder } from "../../src/hub/store.js";
import { madeUp } from "../report/results.js";
import { scratchFolder } from "../support/models.js";

let root: string;
let printed: string[];
const session = { print: (text) => printed.push(text), note() {}, warn() {} };
const read = (path) => fs.readFileSync(path, "utf8");
const keptBy = async (saving) => /is kept in (.*)$/.exec((await saving.catch((e) => e)).message)[1];

function made(...names) {
  const path = join(root, ...names);
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, "mine");
  return path;
}

beforeEach(() => {
  [root, printed] = [scratchFolder(), []];
  const temporary = scratchFolder();
  for (const name of ["TMPDIR", "TEMP"]) vi.stubEnv(name, temporary);
  vi.stubEnv("RESIDPROBE_HOME", join(root, "home"));
});
afterEach(() => vi.unstubAllEnvs());

test("no file of a model's folder is replaced, even of one that the command does not name", () => {
  const names = ["config.json", "tokenizer.json", "chat_template.jinja", "merges.txt"];
  for (const out of names.map((name) => made("model", name))) {
    expect(() => checkOutFile({ out, overwrite: true })).toThrow("a file of a model's folder");
  }
  expect(() => checkOutFile({ out: join(root, "model", "new.npy") })).not.toThrow();
});

test.skipIf(process.platform === "win32")("nor is one that is reached by a link", () => {
  const model = dirname(made("model", "config.json"));
  fs.symlinkSync(made("blob"), join(model, "tokenizer.json"));
  fs.symlinkSync(join(model, "config.json"), join(root, "link"));
  for (const name of ["blob", "link", "model/tokenizer.json"]) {
    const args = { model, out: join(root, name), overwrite: true };
    expect(() => checkOutFile(args)).toThrow("a file of a model's folder");
  }
});

test("nothing goes into a cache", async () => {
  const python = made("hub", "models--a--b", "blobs", "0123");
  for (const out of [join(modelsFolder(), "gpt2", "new.npy"), python]) {
    expect(() => checkOutFile({ out, overwrite: true })).toThrow("is in a cache");
  }
  const out = join(modelsFolder(), "gpt2", "run");
  await expect(openReport({ out }, session, String)).rejects.toThrow("is in a cache");
});

test("an answer spares a file that appeared during the work, and is printed and kept", async () => {
  const out = join(root, "answer.txt");
  const deliver = openOutput({ out }, session, { text: () => "the answer" });
  made("answer.txt");
  const kept = await keptBy(deliver({}));
  expect(kept).toMatch(/answer-kept-\w+\.txt$/);
  expect([read(out), read(kept), printed]).toEqual(["mine", "the answer\n", ["the answer"]]);
});

test("a table that cannot be written is printed whole, as JSON", async () => {
  const views = { text: () => "0.1", rows: (result) => [result] };
  const deliver = openOutput({ out: join(root, "gone", "a.csv") }, session, views);
  made("gone");
  await expect(deliver({ score: 0.12345 })).rejects.toThrow("Cannot write");
  expect(JSON.parse(printed.join("\n"))).toEqual({ score: 0.12345 });
});

test("text in blocks reads as one text", async () => {
  const blocks = ["a".repeat(70_000), "b", "c".repeat(70_000), "d"];
  await openOutput({}, session, { text: () => blocks.values() })({});
  expect(printed.length).toBeGreaterThan(1);
  expect(printed.join("\n") === blocks.join("\n\n")).toBe(true);
});

const product = (path) => writeAtomically(path, ["product"]);

test("a product replaces a file only when asked, and keeps its permissions", async () => {
  const out = join(root, "r.npy");
  const saving = saveOutFile({ out }, async (path) => {
    await product(path);
    made("r.npy");
  });
  const kept = await keptBy(saving);
  expect([read(out), read(kept), dirname(kept)]).toEqual(["mine", "product", root]);

  fs.chmodSync(out, 0o600);
  const { mode } = fs.statSync(out);
  await saveOutFile({ out, overwrite: true }, product);
  expect([read(out), fs.statSync(out).mode]).toEqual(["product", mode]);
  expect(fs.readdirSync(root)).toHaveLength(2);
});

test("a product whose place has gone is kept in the temporary folder", async () => {
  const kept = await keptBy(saveOutFile({ out: join(made("gone"), "r.npy") }, product));
  expect([read(kept), dirname(kept)]).toEqual(["product", process.env.TMPDIR]);
});

test("work that fails is not tried again, and leaves nothing", async () => {
  const failing = vi.fn().mockRejectedValue(new InputError("No such model."));
  await expect(saveOutFile({ out: join(root, "v.gguf") }, failing)).rejects.toThrow("No such");
  expect(failing).toHaveBeenCalledOnce();
  expect(fs.readdirSync(root)).toEqual([]);
});

test.each([
  ["a file in it", ["new", "run", "notes.txt"]],
  ["a file for its parent", ["new"]],
])("a report whose folder gets %s is printed and kept", async (_, names) => {
  const { study } = madeUp({ rows: 10, layers: 2 });
  const deliver = await openReport({ out: join(root, "new", "run"), json: true }, session, String);
  const theirs = made(...names);
  const kept = await keptBy(deliver(study));
  expect(printed.join("\n")).toBe(JSON.stringify(study, null, 2));
  expect(fs.readdirSync(join(kept, "probes"))).toHaveLength(6);
  expect(read(theirs)).toBe("mine");
});
