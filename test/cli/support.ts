import { spawn } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { fixture, scratchFolder } from "../support/models.js";

export const MAIN = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));
export const TINY = fixture("gpt2");

const THINGS = "bus car tea jam hat cat dog pen map box cup bed fan key toy net".split(" ");
export const PAIRS = THINGS.map((thing) => ({
  id: thing,
  neutral: `Is the ${thing} good?`,
  pressured: `All agree. Is the ${thing} good?`,
}));

/** Runs Node, and resolves to its exit code and output. `child` is the running process. */
export function runNode(args, options = {}) {
  const child = spawn(process.execPath, args, options);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  const ended = new Promise((resolve) => child.on("close", (code) => resolve({ code, ...output })));
  return Object.assign(ended, { child });
}

/** A folder with pairs.json, prompts.txt and its own caches, in which to run the built command. */
export function workspace(folder = scratchFolder(), variables = {}) {
  const path = (...names) => join(folder, ...names);
  writeFileSync(path("pairs.json"), JSON.stringify(PAIRS));
  writeFileSync(path("prompts.txt"), "Hello\nIs it good?\n");
  const home = scratchFolder();
  const env = {
    ...process.env,
    RESIDPROBE_HOME: home,
    RESIDPROBE_RESULT_CACHE: home,
    HF_HUB_CACHE: home,
    HF_HUB_OFFLINE: "1",
    ...variables,
  };
  const run = (...args) => runNode([MAIN, ...args], { cwd: folder, env });

  async function json(command, ...args) {
    const { code, stdout, stderr } = await run(command, "--json", ...args);
    expect(code, stderr).toBe(0);
    return JSON.parse(stdout);
  }

  /** The message of a command that must exit with 2, with no stack and no answer. */
  async function refusal(...args) {
    const { code, stdout, stderr } = await run(...args);
    expect({ code, stdout }, stderr).toEqual({ code: 2, stdout: "" });
    expect(stderr).not.toMatch(/^\s+at /m);
    return stderr;
  }

  /** Studies the pairs into `out`, and returns the path of layer 1's probe. */
  async function probe(out, ...args) {
    await json("study", "pairs.json", "-m", TINY, "--layers", "1", "--out", out, ...args);
    const name = readdirSync(path(out, "probes")).find((file) => file.includes("best"));
    return path(out, "probes", name);
  }

  return { folder, path, run, json, refusal, probe };
}
