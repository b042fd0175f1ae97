import * as sync from "node:fs";
import * as fs from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { EnvironmentError, InputError } from "../../src/errors.js";
import { checkFolder, writeFolder } from "../../src/report/files/folder.js";

vi.mock("node:fs", { spy: true });
vi.mock("node:fs/promises", { spy: true });
vi.mock("node:timers/promises", () => ({ setTimeout: vi.fn() }));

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

/** The place that a failure's message gives for the finished work. */
async function keptBy(saving: Promise<unknown>): Promise<string> {
  const { message } = await saving.catch((error) => error);
  return /is kept in (.*)$/.exec(message)[1];
}

const busy = () => Object.assign(new Error("EBUSY"), { code: "EBUSY", syscall: "rename" });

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
  expect(await listing(await keptBy(replacing))).toEqual([".residprobe.json", "b"]);
});

test("a file that is held for a moment delays a report, new or replacing", async () => {
  vi.mocked(fs.rename).mockRejectedValueOnce(busy()).mockRejectedValueOnce(busy());
  await writeFolder("study", { out }, writing("a"));
  let holds = 5;
  await watchRenames(() => {
    if (holds-- > 0) throw busy();
  });
  await writeFolder("study", { out, overwrite: true }, writing("b"));
  expect(await listing(out)).toEqual([".residprobe.json", "b"]);
  expect(await listing(dirname(out))).toEqual(["run"]);
});

test("a report that cannot be moved at all stays, and no later run deletes it", async () => {
  await writeFolder("study", { out }, writing("a"));
  vi.mocked(fs.rename).mockRejectedValue(busy());
  await watchRenames(() => {
    throw busy();
  });
  const kept = await keptBy(writeFolder("study", { out, overwrite: true }, writing("b")));
  expect(dirname(kept)).toBe(out);
  vi.resetAllMocks();
  await writeFolder("study", { out, overwrite: true }, writing("c"));
  expect(await listing(kept)).toEqual([".residprobe.json", "b"]);
  expect(await listing(out)).toEqual([basename(kept), ".residprobe.json", "c"]);
});

test("a swap that cannot be undone says where both runs are", async () => {
  await writeFolder("study", { out }, writing("a"));
  vi.mocked(fs.rename).mockRejectedValue(busy());
  await watchRenames((_, to) => {
    if (to === out) throw busy();
  });
  const replacing = writeFolder("study", { out, overwrite: true }, writing("b"));
  const kept = await keptBy(replacing);
  await expect(replacing).rejects.toThrow(`The earlier run is in ${dirname(kept)}.`);
  expect(await listing(kept)).toContain("b");
  expect(await listing(dirname(kept))).toContain("a");
});

test.each([false, true])("a file that appears meanwhile is spared (%s)", async (existed) => {
  if (existed) await writeFolder("study", { out }, writing("a"));
  const saving = writeFolder("study", { out, overwrite: true }, async (folder) => {
    await writing("b")(folder);
    await fs.mkdir(out, { recursive: true });
    await fs.writeFile(join(out, "a"), "mine");
  });
  expect(await listing(await keptBy(saving))).toEqual([".residprobe.json", "b"]);
  expect(await fs.readFile(join(out, "a"), "utf8")).toBe("mine");
});

test("an edited file is never replaced, whatever its size and date", async () => {
  await writeFolder("study", { out }, writing("a"));
  const { atime, mtime } = await fs.stat(join(out, "a"));
  await fs.writeFile(join(out, "a"), "z");
  await fs.utimes(join(out, "a"), atime, mtime);
  await expect(checkFolder({ out, overwrite: true })).rejects.toThrow("a, which has been changed");
  await writing("a")(out);
  await expect(checkFolder({ out, overwrite: true })).resolves.toBeUndefined();
});

test("a run whose manifest has no digests is judged by its files' dates", async () => {
  await fs.mkdir(out, { recursive: true });
  await writing("a")(out);
  await fs.writeFile(join(out, ".residprobe.json"), JSON.stringify({ version: 1, files: ["a"] }));
  const finished = 1_700_000_000;
  await fs.utimes(join(out, ".residprobe.json"), finished, finished);
  for (const date of [finished + 0.5, finished - 3600]) {
    await fs.utimes(join(out, "a"), date, date);
    await expect(checkFolder({ out, overwrite: true })).rejects.toThrow("may have been changed");
  }
  await fs.utimes(join(out, "a"), finished - 1, finished - 1);
  await writeFolder("study", { out, overwrite: true }, writing("b"));
  expect(await listing(out)).toEqual([".residprobe.json", "b"]);
});

test.each([".residprobe-notes", ".residprobe-drafts", "Thumbs.db"])(
  "a folder named %s is the user's",
  async (name) => {
    await fs.mkdir(join(root, name));
    await expect(checkFolder({ out: root, overwrite: true })).rejects.toThrow("did not write");
    await writeFolder("study", { out }, writing("a"));
    await fs.mkdir(join(out, name));
    await expect(checkFolder({ out, overwrite: true })).rejects.toThrow(name);
  },
);

test("filling an empty folder deletes nothing, not even litter", async () => {
  await writing("desktop.ini")(root);
  await writeFolder("study", { out: root }, writing("a"));
  expect(await listing(root)).toEqual([".residprobe.json", "a", "desktop.ini"]);
});
