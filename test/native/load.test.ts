import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { EnvironmentError, InputError } from "../../src/errors.js";
import { kernelLevel, loadAddon } from "../../src/native/load.js";
import { scratchFolder } from "../support/models.js";

const addon = loadAddon();
const { cache } = createRequire(import.meta.url);
const working = Object.keys(cache).find((path) => cache[path].exports === addon);

const OWN = "out/Release/residprobe.node";
const PREBUILT = `prebuilds/${process.platform}-${process.arch}/residprobe.node`;

/** The working addon, with the header of an ELF file for a CPU that does not exist. */
const forAnotherCpu = () => readFileSync(working).fill(0xfe, 18, 20).fill("\x7fELF", 0, 4);

function packageWith(files) {
  const root = scratchFolder();
  for (const [name, bytes] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), bytes);
  }
  return root;
}

beforeEach(() => vi.stubEnv("RESIDPROBE_ADDON", ""));

// Windows cannot delete a loaded addon.
describe.skipIf(process.platform === "win32")("the addon that is chosen", () => {
  const load = (root, name) => createRequire(import.meta.url)(join(root, name));

  test("is the checkout's own before the prebuilt", () => {
    const root = packageWith({ [OWN]: readFileSync(working), [PREBUILT]: readFileSync(working) });
    expect(loadAddon(root)).toBe(load(root, OWN));
  });

  test("is the prebuilt when the other does not load", () => {
    const root = packageWith({ [OWN]: forAnotherCpu(), [PREBUILT]: readFileSync(working) });
    expect(loadAddon(root)).toBe(load(root, PREBUILT));
  });

  test("is the one that RESIDPROBE_ADDON names", () => {
    const root = scratchFolder();
    cpSync(working, join(root, "other.node"));
    vi.stubEnv("RESIDPROBE_ADDON", join(root, "other.node"));
    expect(loadAddon()).toBe(load(root, "other.node"));
  });
});

test.each([
  ["missing from a package", () => ({}), /is missing\. Install the package again/],
  ["missing from a checkout", () => ({ "src/index.ts": "" }), /is missing\..*npm run build/],
  ["for another CPU", () => ({ [PREBUILT]: forAnotherCpu() }), /another CPU.*npm run install/],
  ["empty", () => ({ [PREBUILT]: "" }), /damaged.*npm run install/],
])("an addon that is %s gets one line with the remedy", (_, files, message) => {
  const root = packageWith(files());
  expect(() => loadAddon(root)).toThrow(EnvironmentError);
  expect(() => loadAddon(root)).toThrow(message);
  expect(() => loadAddon(root)).toThrow(/^[^\n]+$/);
});

test("a wrong RESIDPROBE_ADDON is not passed over", () => {
  vi.stubEnv("RESIDPROBE_ADDON", "nowhere.node");
  expect(() => loadAddon()).toThrow(/nowhere\.node is missing.*RESIDPROBE_ADDON/);
});

test("the kernels are the fastest, unless RESIDPROBE_KERNELS names others that the CPU has", () => {
  vi.stubEnv("RESIDPROBE_KERNELS", "");
  expect(kernelLevel()).toBe(addon.levels[0]);
  vi.stubEnv("RESIDPROBE_KERNELS", "portable");
  expect(kernelLevel()).toBe("portable");
  vi.stubEnv("RESIDPROBE_KERNELS", "avx9");
  expect(kernelLevel).toThrow(InputError);
});
