import { createHash } from "node:crypto";
import {
  copyFileSync,
  readdirSync,
  readFileSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { resultFolder } from "../../src/cache/folders.js";
import { clearResultCache, openResultCache, resultCacheUsage } from "../../src/cache/store.js";
import { InputError } from "../../src/errors.js";
import { scratchFolder } from "../formats/scratch.js";

const key = (n) => createHash("sha256").update(String(n)).digest("hex");
const value = (n, length = 40_000) => new Uint8Array(length).fill(n);
const entryPath = (n) => join(resultFolder(), key(n));

let chosen: string;
beforeEach(() => {
  chosen = scratchFolder();
  vi.stubEnv("RESIDPROBE_RESULT_CACHE", chosen);
  vi.stubEnv("RESIDPROBE_RESULT_CACHE_MB", "1");
});
afterEach(() => vi.unstubAllEnvs());

test.each([0, 1, 40_000])("%i bytes come back in a later run, in their own buffer", (length) => {
  expect(openResultCache().get(key(1))).toBeUndefined();
  openResultCache().set(key(1), value(7, length));
  const found = openResultCache().get(key(1));
  expect(found).toEqual(value(7, length));
  expect(found.buffer.byteLength).toBe(length);
});

test("a write cut short at any byte, or any changed byte, is a miss", () => {
  const cache = openResultCache();
  cache.set(key(1), value(0, 40));
  const whole = readFileSync(entryPath(1));
  for (let at = 0; at < whole.length; at++) {
    for (const damaged of [whole.subarray(0, at), whole.with(at, whole[at] ^ 1)]) {
      writeFileSync(entryPath(1), damaged);
      expect(cache.get(key(1))).toBeUndefined();
    }
  }
  cache.set(key(1), value(2));
  expect(cache.get(key(1))).toEqual(value(2));
});

test("an entry under another key's name is a miss", () => {
  openResultCache().set(key(1), value(1));
  copyFileSync(entryPath(1), entryPath(2));
  expect(openResultCache().get(key(2))).toBeUndefined();
});

test("the limit holds throughout one long run, and across runs that never prune", async () => {
  const cache = openResultCache();
  for (let n = 0; n < 200; n++) {
    (n < 100 ? cache : openResultCache()).set(key(n), value(n));
    expect((await resultCacheUsage()).bytes).toBeLessThanOrEqual(1e6);
  }
  expect(cache.get(key(199))).toEqual(value(199));
  expect((await resultCacheUsage()).entries).toBeGreaterThan(15);
});

test("two runs that write in turn share the limit", async () => {
  const runs = [openResultCache(), openResultCache()];
  for (let n = 0; n < 600; n++) runs[n % 2].set(key(n), value(n, 4000));
  await runs[0].prune();
  expect((await resultCacheUsage()).bytes).toBeLessThanOrEqual(1e6);
  expect(runs[0].get(key(599))).toEqual(value(599, 4000));
});

test("the least recently used go first, even if the ledger is lost", async () => {
  const cache = openResultCache();
  for (let n = 0; n < 10; n++) {
    cache.set(key(n), value(n));
    utimesSync(entryPath(n), 1000 + n, 1000 + n);
  }
  cache.get(key(0));
  rmSync(join(resultFolder(), "ledger"));
  vi.stubEnv("RESIDPROBE_RESULT_CACHE_MB", "0.17");
  await openResultCache().prune();
  expect([...Array(10).keys()].filter((n) => cache.get(key(n)))).toEqual([0, 8, 9]);
});

test("an entry above the limit is skipped, and evicts nothing", () => {
  const cache = openResultCache();
  cache.set(key(1), value(1));
  cache.set(key(2), value(2, 2e6));
  expect(cache.get(key(2))).toBeUndefined();
  expect(cache.get(key(1))).toBeDefined();
});

test("a folder that cannot be written never fails a run", async () => {
  writeFileSync(join(chosen, "file"), "");
  vi.stubEnv("RESIDPROBE_RESULT_CACHE", join(chosen, "file"));
  const cache = openResultCache();
  cache.set(key(1), value(1));
  await cache.prune();
  expect(cache.get(key(1))).toBeUndefined();
});

test("clearing spares the rest of the chosen folder, and a run goes on after it", async () => {
  writeFileSync(join(chosen, key(5)), "not ours");
  const cache = openResultCache();
  cache.set(key(1), value(1, 10));
  expect(await clearResultCache()).toMatchObject({ entries: 1, bytes: 4096 });
  expect(readdirSync(chosen)).toEqual([key(5)]);
  cache.set(key(2), value(2, 10));
  cache.set(key(3), value(3, 10));
  expect(cache.get(key(3))).toEqual(value(3, 10));
});

test("clearing spares what the user keeps among the results", async () => {
  openResultCache().set(key(1), value(1, 10));
  writeFileSync(join(resultFolder(), "notes.txt"), "mine");
  await clearResultCache();
  expect(readdirSync(resultFolder())).toEqual(["notes.txt"]);
});

test("an option is refused, and nothing is cleared", async () => {
  openResultCache().set(key(1), value(1, 10));
  await expect(clearResultCache({ model: "gpt2" })).rejects.toThrow(InputError);
  await expect(resultCacheUsage("gpt2")).rejects.toThrow(InputError);
  expect((await resultCacheUsage()).entries).toBe(1);
});

test("a bad key or limit is refused", () => {
  expect(() => openResultCache().get("../x")).toThrow(InputError);
  vi.stubEnv("RESIDPROBE_RESULT_CACHE_MB", "2GB");
  expect(openResultCache).toThrow("RESIDPROBE_RESULT_CACHE_MB");
});
