import { readFileSync, writeFileSync } from "node:fs";
import { rename } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { renameWithRetry } from "../../src/formats/atomic-write.js";
import { scratchFolder } from "./scratch.js";

vi.mock("node:fs/promises", { spy: true });
vi.mock("node:timers/promises", () => ({ setTimeout: vi.fn() }));
afterEach(() => vi.resetAllMocks());

const failure = (code) => Object.assign(new Error(code), { code, syscall: "rename" });

test.each(["EPERM", "EACCES", "EBUSY"])("a rename outlasts a passing %s", async (code) => {
  const [from, to] = ["from", "to"].map((name) => join(scratchFolder(), name));
  writeFileSync(from, "work");
  vi.mocked(rename).mockRejectedValueOnce(failure(code)).mockRejectedValueOnce(failure(code));
  await renameWithRetry(from, to);
  expect(readFileSync(to, "utf8")).toBe("work");
});

test("it gives up after ten seconds, and at once when waiting cannot help", async () => {
  await expect(renameWithRetry(join(scratchFolder(), "absent"), "to")).rejects.toThrow("ENOENT");
  expect(setTimeout).not.toHaveBeenCalled();
  vi.mocked(rename).mockRejectedValue(failure("EPERM"));
  await expect(renameWithRetry("from", "to")).rejects.toThrow("EPERM");
  const waited = vi.mocked(setTimeout).mock.calls.reduce((sum, [pause]) => sum + pause, 0);
  expect(Math.floor(waited / 1000)).toBe(10);
});
