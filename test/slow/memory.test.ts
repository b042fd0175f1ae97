import { expect, test } from "vitest";
import { runNode } from "../cli/support.js";

/** Runs `body` in a new process, and returns the megabytes that it noted. */
async function megabytesIn(body) {
  const library = JSON.stringify(new URL("../../dist/index.js", import.meta.url).href);
  const source = `
    import { setTimeout } from "node:timers/promises";
    import { loadModel } from ${library};
    const prompts = (count) => Array.from({ length: count }, (_, i) =>
      i + " people asked whether the late bus would still stop at the harbour on a holiday");
    const peak = () => process.resourceUsage().maxRSS * 1024 / 1e6;
    const settled = async () => { gc(); await setTimeout(200); gc(); return process.memoryUsage.rss() / 1e6; };
    const noted = {};
    ${body}
    console.log(JSON.stringify(noted));`;
  const { code, stdout, stderr } = await runNode([
    "--expose-gc",
    "--input-type=module",
    "-e",
    source,
  ]);
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

test("a hundred times the prompts adds little but the output", async () => {
  const { few, many, output } = await megabytesIn(`
    const model = await loadModel("pythia-70m", { cache: false });
    await model.extract(prompts(100));
    noted.few = peak();
    noted.output = (await model.extract(prompts(10000))).values.byteLength / 1e6;
    noted.many = peak();`);
  // The rest is the prompts themselves, and a full batch in place of a third of one.
  expect(many - few).toBeLessThan(output + (50 * 2 ** 20) / 1e6);
});

test("ten loads and disposals give the memory back", async () => {
  const { after, loaded } = await megabytesIn(`
    noted.after = [];
    for (let round = 0; round < 10; round++) {
      const model = await loadModel("distilgpt2", { cache: false });
      await model.generate(prompts(20), { tokens: 2 });
      noted.loaded ??= await settled();
      model.dispose();
      noted.after.push(await settled());
    }`);
  // DistilGPT-2's packed weights take 155 MB.
  expect(loaded - after[0]).toBeGreaterThan(140);
  expect(after[9] - after[0]).toBeLessThan(50);
});

test.each([260, 350])("a limit of %i MB holds", async (limit) => {
  const { most } = await megabytesIn(`
    const model = await loadModel("pythia-160m", { cache: false, maxMemory: ${limit} * 1e6 });
    await model.extract(prompts(600));
    if (${limit} > 300) await model.generate(prompts(30), { tokens: 3 });
    noted.most = peak();`);
  expect(most).toBeLessThan(limit);
});
