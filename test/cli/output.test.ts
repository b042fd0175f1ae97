import { once } from "node:events";
import { chmodSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { runNode, TINY, workspace } from "./support.js";

const manyPrompts = (count) =>
  Array.from({ length: count }, (_, i) => `${i} is a number`).join("\n");

test("--out takes its format from the name, and --json still prints", async () => {
  const { run, json, path, refusal } = workspace();
  const args = ["generate", "=1+1", "-m", TINY, "--out"];
  const printed = await json(...args, "a.json");
  expect(JSON.parse(readFileSync(path("a.json"), "utf8"))).toEqual(printed);
  expect((await run(...args, "a.csv")).stdout).toBe("");
  expect(readFileSync(path("a.csv"), "utf8")).toContain("id,prompt,continuation\r\n#1,'=1+1,");
  await run(...args, "a.txt");
  expect(readFileSync(path("a.txt"), "utf8")).toMatch(/^> =1\+1\n/);
  expect(await refusal(...args, "a.xlsx")).toContain("cannot be a .xlsx");
});

test("--out is checked before the model is looked for, and spares every input", async () => {
  const { refusal, path, probe } = workspace();
  const before = readFileSync(path("pairs.json"), "utf8");
  expect(await refusal("check", "pairs.json", "--out", "./pairs.json")).toContain(
    "overwrite the input",
  );
  expect(
    await refusal("generate", "prompts.txt", "--with", "pairs.json", "--out", "pairs.json"),
  ).toContain("overwrite the input");
  expect(await refusal("extract", "pairs.json", "--out", "pairs.json/r.npy")).toContain(
    "Cannot write",
  );
  expect(await refusal("generate", "Hi", "--out", ".")).toContain("is a folder");
  expect(readFileSync(path("pairs.json"), "utf8")).toBe(before);

  await probe("s");
  expect(await refusal("study", "pairs.json", "--out", "s")).toContain("--overwrite");
  expect(await refusal("study", "s/results.json", "--out", "s", "--overwrite")).toContain(
    "overwrite the input",
  );
  await probe("s", "--overwrite");
});

test("--out replaces a file only when asked", async () => {
  const { json, refusal, path } = workspace();
  const extract = ["extract", "prompts.txt", "-m", TINY, "--out"];
  for (const args of [
    ["generate", "Hi", "-m", TINY, "--out", "notes.txt"],
    [...extract, "mine.npy"],
    [...extract, "mine.safetensors"],
  ]) {
    writeFileSync(path(args.at(-1)), "mine");
    expect(await refusal(...args)).toContain("--overwrite");
    expect(readFileSync(path(args.at(-1)), "utf8")).toBe("mine");
    await json(...args, "--overwrite");
  }
  // Residuals are some user's work too.
  expect(await refusal(...extract, "mine.npy")).toContain("--overwrite");
  expect(await refusal(...extract, "mine.safetensors")).toContain("--overwrite");
});

test.skipIf(process.getuid?.() === 0)("a read-only --out is the user's mistake", async () => {
  const { refusal, path } = workspace();
  chmodSync(path("prompts.txt"), 0o444);
  expect(await refusal("cache", "--out", "prompts.txt", "--overwrite")).toContain("read-only");
});

test.skipIf(process.platform === "win32")("Ctrl-C waits for a write to finish", async () => {
  const script = `
    import { uninterrupted } from "${new URL("../../dist/cli/terminal/interrupt.js", import.meta.url)}";
    await uninterrupted(async () => {
      process.kill(process.pid, "SIGINT");
      console.log("saved");
    });
    console.log("went on");`;
  const ended = await runNode(["--input-type=module", "-e", script]);
  expect(ended).toMatchObject({ code: 130, stdout: "saved\n" });
});

test("no control sequence reaches the terminal", async () => {
  const { run, path } = workspace();
  const hostile = "a\x1b[2J\x9b\u202e\rb";
  writeFileSync(path("odd.json"), JSON.stringify([{ [hostile]: hostile }]));
  for (const args of [
    [hostile],
    ["generate", hostile, "-m", TINY],
    ["generate", hostile, "-m", TINY, "--json"],
    ["generate", "odd.json", "--text", hostile, "-m", TINY],
    ["check", `${hostile}.csv`],
  ]) {
    const { stdout, stderr } = await run(...args);
    expect(stdout + stderr).toContain("\\u001b");
    expect((stdout + stderr).replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
  }
});

test("a pipe gets all of a large answer, and may close early", async () => {
  const { run, json, path } = workspace();
  writeFileSync(path("many.txt"), manyPrompts(4000));
  const args = ["generate", "many.txt", "-m", TINY, "--tokens", "1", "--no-cache"];
  expect((await json(...args)).continuations).toHaveLength(4000);
  const closed = run(...args);
  closed.child.stdout.destroy();
  const { code, stderr } = await closed;
  expect(code).toBe(0);
  expect(stderr).not.toContain("EPIPE");
});

// On Windows, one process cannot send another Ctrl-C.
test.skipIf(process.platform === "win32").each([
  ["extract", "many.txt", "--out", "r.npy"],
  ["generate", "many.txt", "--out", "g.csv"],
  ["study", "pairs.json", "--out", "s"],
])("Ctrl-C ends %s by the system's own action, and writes nothing", async (...args) => {
  const { run, path, folder } = workspace();
  writeFileSync(path("many.txt"), manyPrompts(20_000));
  const before = readdirSync(folder);
  const running = run(...args, "-m", TINY, "--json");
  await once(running.child.stderr, "data");
  running.child.kill("SIGINT");
  expect((await running).stdout).toBe("");
  expect(running.child.signalCode).toBe("SIGINT");
  expect(readdirSync(folder)).toEqual(before);
});
