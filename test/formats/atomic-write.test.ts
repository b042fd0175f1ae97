import { readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { rename } from "node:fs/promises";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { InputError } from "../../src/errors.js";
import { writeAtomically } from "../../src/formats/atomic-write.js";
import { scratchFolder } from "./scratch.js";

vi.mock("node:fs/promises", { spy: true });
vi.mock("node:timers/promises", () => ({ setTimeout: vi.fn() }));
afterEach(() => vi.resetAllMocks());

const held = Object.assign(new Error("EPERM"), { code: "EPERM", syscall: "rename" });

test("joins text and views, in a folder that it makes", async () => {
  const path = join(scratchFolder(), "new", "file");
  await writeAtomically(path, ["é", Buffer.from("abcd").subarray(1, 3)]);
  expect(readFileSync(path, "utf8")).toBe("ébc");
});

test("a failure part of the way leaves the old file and nothing else", async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "file"), "old");
  await expect(writeAtomically(join(folder, "file"), ["new", null])).rejects.toThrow();
  expect(readdirSync(folder)).toEqual(["file"]);
  expect(readFileSync(join(folder, "file"), "utf8")).toBe("old");
});

test("a path that cannot be a file is the caller's mistake", async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "file"), "");
  await expect(writeAtomically(folder, ["x"])).rejects.toThrow(InputError);
  await expect(writeAtomically(join(folder, "file", "x"), ["x"])).rejects.toThrow(InputError);
});

test.skipIf(process.platform === "win32")("follows a link, and keeps a file private", async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "file"), "old", { mode: 0o600 });
  symlinkSync("file", join(folder, "link"));
  await writeAtomically(join(folder, "link"), ["new"]);
  expect(readFileSync(join(folder, "file"), "utf8")).toBe("new");
  expect(statSync(join(folder, "file")).mode & 0o777).toBe(0o600);
});

test.skipIf(process.platform === "win32")("spares a link that leads nowhere", async () => {
  const link = join(scratchFolder(), "link");
  symlinkSync("absent", link);
  await expect(writeAtomically(link, ["new"])).rejects.toThrow("a broken link");
});

test("waits for a file that is held, and keeps the new one if it stays held", async () => {
  const path = join(scratchFolder(), "file.npy");
  vi.mocked(rename).mockRejectedValueOnce(held);
  await writeAtomically(path, ["old"]);
  vi.mocked(rename).mockRejectedValue(held);
  const { message, kept } = await writeAtomically(path, ["new"]).catch((error) => error);
  expect(message).toContain(`Cannot write ${path}: permission was denied.`);
  expect(message).toContain(`is kept in ${kept}`);
  expect(kept).toMatch(/\.npy$/);
  expect([path, kept].map((file) => readFileSync(file, "utf8"))).toEqual(["old", "new"]);
});
