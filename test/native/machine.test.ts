import { readFileSync } from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { freeMemory } from "../../src/native/machine.js";

vi.mock("node:fs", () => ({ readFileSync: vi.fn() }));
vi.mock("node:os", () => ({ totalmem: () => 16e9, freemem: () => 8e9 }));
afterEach(() => vi.restoreAllMocks());

// `file` and `cache` include shared memory, which cannot be given up.
const VERSION_2 = "anon 90000000\nfile 900000000\ninactive_file 500000000\nactive_file 300000000\n";
const VERSION_1 =
  "cache 900000000\ninactive_file 1\ntotal_inactive_file 500000000\ntotal_active_file 300000000\n";

function stubContainer(limit, files) {
  vi.spyOn(process, "constrainedMemory").mockReturnValue(limit);
  vi.spyOn(process, "availableMemory").mockReturnValue(10e6);
  readFileSync.mockImplementation((path) => {
    if (path in files) return files[path];
    throw new Error("ENOENT");
  });
}

test.each([
  ["0::/\n", "/sys/fs/cgroup/memory.stat", VERSION_2],
  ["0::/user.slice/job\n", "/sys/fs/cgroup/user.slice/job/memory.stat", VERSION_2],
  ["4:memory:/job\n0::/\n", "/sys/fs/cgroup/memory/job/memory.stat", VERSION_1],
  ["4:memory:/docker/abc\n0::/\n", "/sys/fs/cgroup/memory/memory.stat", VERSION_1],
])("the file cache counts as free in the group %j", (groups, path, stats) => {
  stubContainer(1e9, { "/proc/self/cgroup": groups, [path]: stats });
  expect(freeMemory()).toBe(810e6);
});

test("a limit with no figures for the cache leaves Node's own", () => {
  stubContainer(1e9, {});
  expect(freeMemory()).toBe(10e6);
});

test.each([0, 2 ** 64])("a limit of %d is none", (limit) => {
  stubContainer(limit, {});
  expect(freeMemory()).toBe(8e9);
});
