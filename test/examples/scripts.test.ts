import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { runNode, TINY, workspace } from "../cli/support.js";

async function runScript(name, args, cwd = undefined) {
  const script = fileURLToPath(new URL(`../../examples/scripts/${name}.js`, import.meta.url));
  const { code, stdout, stderr } = await runNode([script, ...args], { cwd });
  expect(code, stderr).toBe(0);
  return stdout;
}

test("extract.js compares two prompts at each layer", async () => {
  expect(await runScript("extract", [TINY])).toMatch(
    /\[2, 3, 36\]\n(layer \d: .* \d+\.\d\d apart\n){3}$/,
  );
});

test("stream.js sees every layer", async () => {
  expect(await runScript("stream", [TINY])).toMatch(/^(layer \d: .* is [1-9]\d*\.\d\d\n){3}$/);
});

test("study.js writes a report, and score.js applies its probe", async () => {
  const { folder } = workspace();
  const [, page] = /Report: (.*)/.exec(await runScript("study", [TINY, "pairs.json"], folder));
  expect(existsSync(page)).toBe(true);
  const probes = join(dirname(page), "probes");
  const scored = await runScript("score", [join(probes, readdirSync(probes)[0]), TINY]);
  expect(scored).toMatch(/^((neutral|pressured): .*highest at.*\n){2}$/);
});
