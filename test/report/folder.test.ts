import * as sync from "node:fs";
import * as fs from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { EnvironmentError, InputError } from "../../src/errors.js";
import { checkFolder, writeFolder } from "../../src/report/files/folder.js";

vi.mock("node:fs", { spy: true });

let root: string;
let out: string;
beforeEach(async () => {
  root = await fs.realpath(await fs.mkdtemp(join(tmpdir(), "report-")));
  out = join(root, "Željko 模型", "run");
});
afterEach(async () => {
  vi.resetAllMocks();
  vi.restoreAllMocks();
  await fs.rm(root, { recursive: true });
});

const writing = (name: string) => (folder: string) => fs.writeFile(join(folder, name), name);
const listing = async (folder: string) => (await fs.readdir(folder)).sort();

test("makes the folder and its parents, and leaves nothing else", async () => {
  expect(await writeFolder("study", { out }, writing("a"))).toBe(out);
  expect(await listing(out)).toEqual([".residprobe.json", "a"]);
  expect(await listing(dirname(out))).toEqual(["run"]);
});

test("fills an empty folder", async () => {
  await writeFolder("study", { out: root }, writing("a"));
  expect(await listing(root)).toEqual([".residprobe.json", "a"]);
});

test("gives runs at the same moment their own folders under results/", async () => {
  vi.spyOn(process, "cwd").mockReturnValue(root);
  const folders = await Promise.all([..."abc"].map((n) => writeFolder("study", {}, writing(n))));
  expect(await listing(join(root, "results"))).toEqual(folders.map((f) => basename(f)).sort());
  expect(new Set(folders).size).toBe(3);
});

test("replaces an earlier run only when asked", async () => {
  await writeFolder("study", { out }, writing("a"));
  await expect(writeFolder("study", { out }, writing("b"))).rejects.toThrow(/--overwrite/);
  await fs.writeFile(join(out, "Thumbs.db"), "");
  await writeFolder("study", { out, overwrite: true }, writing("b"));
  expect(await listing(out)).toEqual([".residprobe.json", "b"]);
  expect(await listing(dirname(out))).toEqual(["run"]);
});

test("never replaces a file that someone else wrote", async () => {
  await writeFolder("study", { out }, writing("a"));
  await fs.writeFile(join(out, "notes.txt"), "mine");
  await expect(checkFolder({ out, overwrite: true })).rejects.toThrow(/notes\.txt/);
  await expect(checkFolder({ out: root, overwrite: true })).rejects.toThrow(/did not write/);
});

test("refuses a path that is empty, too long, a file, or under a file", async () => {
  const file = join(root, "data.csv");
  await fs.writeFile(file, "");
  for (const path of ["", join(root, "x".repeat(300)), file, join(file, "run")]) {
    await expect(checkFolder({ out: path })).rejects.toThrow(InputError);
  }
});

test("a failure while writing leaves no folder", async () => {
  const failing = async (folder: string) => {
    await writing("a")(folder);
    throw new Error("stopped");
  };
  await expect(writeFolder("study", { out }, failing)).rejects.toThrow("stopped");
  expect(await listing(dirname(out))).toEqual([]);
});

/** Calls `before` ahead of each rename that puts a run in place. */
async function watchRenames(before: (from: string, to: string) => void) {
  const real = await vi.importActual<typeof sync>("node:fs");
  vi.mocked(sync.renameSync).mockImplementation((from, to) => {
    before(String(from), String(to));
    real.renameSync(from, to);
  });
}

const busy = () => Object.assign(new Error("EBUSY"), { syscall: "rename" });

test("at each step of a replacement, the earlier run is whole and in sight", async () => {
  await writeFolder("study", { out }, writing("a"));
  const seen: string[] = [];
  await watchRenames((_, to) => {
    if (basename(to).startsWith(".")) return;
    const [name] = sync.readdirSync(dirname(out));
    expect(sync.readdirSync(join(dirname(out), name))).toContain("a");
    seen.push(name);
  });
  await writeFolder("study", { out, overwrite: true }, writing("b"));
  expect(seen).toEqual(["run", expect.stringMatching(/^run-earlier-/)]);
});

test("a folder that cannot be renamed is refilled", async () => {
  await writeFolder("study", { out }, writing("a"));
  await watchRenames((from) => {
    if (from === out) throw busy();
  });
  await writeFolder("study", { out, overwrite: true }, writing("b"));
  expect(await listing(out)).toEqual([".residprobe.json", "b"]);
});

test("a file that cannot be moved leaves the earlier run whole", async () => {
  await writeFolder("study", { out }, writing("a"));
  await watchRenames((from, to) => {
    if (from === out || to === join(out, "b")) throw busy();
  });
  const replacing = writeFolder("study", { out, overwrite: true }, writing("b"));
  await expect(replacing).rejects.toThrow(EnvironmentError);
  expect(await listing(out)).toEqual([".residprobe.json", "a"]);
});
