import { expect, test, vi } from "vitest";
import { check, replicate, study, toDataset, trace } from "../../src/index.js";
import { PAIRS, TINY } from "../cli/support.js";
import { load } from "../support/models.js";

const threadsOfProducts = vi.hoisted(() => new Set());

vi.mock("../../src/native/machine.js", async (original) => ({
  ...(await original()),
  threadCount: (wanted = 4) => wanted,
}));
vi.mock("../../src/native/load.js", async (original) => {
  const actual = await original();
  function createEngine(threads) {
    const engine = actual.createEngine(threads);
    const addProduct = engine.addProduct.bind(engine);
    const value = (...args) => {
      threadsOfProducts.add(threads);
      addProduct(...args);
    };
    return Object.defineProperty(engine, "addProduct", { value });
  }
  return { ...actual, createEngine };
});

test.each([study, check, replicate, trace])("the probes of %o keep to the threads", async (run) => {
  async function threadsUsed(options) {
    threadsOfProducts.clear();
    await run(toDataset(PAIRS), options);
    return [...threadsOfProducts];
  }
  expect(await threadsUsed({ model: TINY, threads: 1 })).toEqual([1]);
  expect(await threadsUsed({ model: await load(TINY, { threads: 2 }) })).toEqual([2]);
  expect(await threadsUsed({ model: TINY })).toEqual([4]);
});
