import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { createRandom } from "../../src/stats/index.js";
import { MAIN, runNode, TINY, workspace } from "../cli/support.js";

const KILLS = 12;

/** Each kill starts from the cache that the earlier ones left. */
async function killAtRandom(space, argsFor, resultOf) {
  const started = performance.now();
  await space.json(...argsFor("whole"), "--no-cache");
  const duration = performance.now() - started;
  const expected = resultOf("whole");

  const random = createRandom(5);
  const options = {
    cwd: space.folder,
    env: { ...process.env, RESIDPROBE_RESULT_CACHE: space.path("cache") },
  };
  const moments = Array.from({ length: KILLS }, () => random.uniform() * duration);
  let killed = 0;
  for (const [attempt, moment] of moments.sort((a, b) => a - b).entries()) {
    const running = runNode([MAIN, ...argsFor(`attempt-${attempt}`)], options);
    await Promise.race([running, setTimeout(moment)]);
    running.child.kill("SIGKILL");
    if ((await running).code !== 0) killed++;
    // The output is whole or absent.
    expect([undefined, expected]).toContainEqual(resultOf(`attempt-${attempt}`));
  }
  expect(killed).toBeGreaterThan(2);
  expect((await runNode([MAIN, ...argsFor("after")], options)).code).toBe(0);
  expect(resultOf("after")).toEqual(expected);
}

test("a killed extract corrupts nothing, and the next run gives the same file", async () => {
  const space = workspace();
  const prompts = Array.from({ length: 6000 }, (_, index) => `${index} is the way to the bus`);
  writeFileSync(space.path("many.json"), JSON.stringify(prompts));
  await killAtRandom(
    space,
    (name) => ["extract", "many.json", "-m", TINY, "--out", `${name}.npy`],
    (name) =>
      existsSync(space.path(`${name}.npy`))
        ? readFileSync(space.path(`${name}.npy`), "base64")
        : undefined,
  );
});

test("a killed study corrupts nothing, and the next run gives the same results", async () => {
  const space = workspace();
  await killAtRandom(
    space,
    (name) => ["study", "pairs.json", "-m", TINY, "--out", name],
    (name) => {
      if (!existsSync(space.path(name))) return undefined;
      expect(readFileSync(space.path(name, "report.html"), "utf8")).toContain("</html>");
      return JSON.parse(readFileSync(space.path(name, "results.json"), "utf8")).models;
    },
  );
});
