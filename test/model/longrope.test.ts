// The tiny Phi-3 rotates every token by other angles once a sequence has over 30 of them.
import { expect, test, vi } from "vitest";
import { captureAll, loadTiny, reference, scratchFolder, worstError } from "../support/models.js";

const { prompts, tokens, tensor } = await reference("phi3");
const long = prompts[3];
const startOf = (model, count) => model.tokenizer.decode(tokens[3].slice(0, count));

test("the switch comes after 30 tokens, and a shared prefix has the values of its own prompt", async () => {
  const model = await loadTiny("phi3");
  const all = await captureAll(
    model,
    [29, 30, 31].map((count) => startOf(model, count)),
    { layers: [0] },
  );
  const size = 29 * model.info.width;
  const [shorter, longest, firstLong] = all.map((values) => values.subarray(0, size));
  const ofLong = tensor("3.resid_post").subarray(0, size);
  expect(longest).toEqual(shorter);
  expect(worstError(firstLong, ofLong, model.info.width)).toBeLessThan(1e-4);
  expect(worstError(longest, ofLong, model.info.width)).toBeGreaterThan(1e-2);
});

test("an early token of a long prompt is inspected as part of that prompt", async () => {
  const model = await loadTiny("phi3");
  const after = [];
  await model.inspect([long], { position: -30, onBlock: (view) => after.push(...view.after) });
  expect(after).toEqual([...(await model.extract([long], { position: -30 })).values]);
});

test("the cache gives a short prompt nothing of a long one that starts with it", async () => {
  vi.stubEnv("RESIDPROBE_RESULT_CACHE", scratchFolder());
  const [cached, plain] = [await loadTiny("phi3", { cache: true }), await loadTiny("phi3")];
  await captureAll(cached, [long], { cache: true });
  const short = [startOf(plain, 20)];
  expect(await captureAll(cached, short, { cache: true })).toEqual(await captureAll(plain, short));
});

test("prompts that turn long at different steps go on as if each token were run afresh", async () => {
  const model = await loadTiny("phi3");
  const texts = [24, 27, 29, 30, 31].map((count) => startOf(model, count));
  const afresh = [];
  for (const prompt of model.tokenizer.encodePrompts(texts)) {
    // An encoded prompt is not tokenized again, so tokens can be added to it.
    const [ids, length] = [prompt.tokens as number[], prompt.tokens.length];
    for (let step = 0; step < 10; step++) {
      const { values } = await model.extract([prompt], { layers: [2] });
      const [logits] = await model.logits(values);
      const next = logits.indexOf(Math.max(...logits));
      if (model.tokenizer.settings.stops.includes(next)) break;
      ids.push(next);
    }
    afresh.push(model.tokenizer.decode(ids.slice(length)));
  }
  expect(await model.generate(texts, { tokens: 10 })).toEqual(afresh);
});
