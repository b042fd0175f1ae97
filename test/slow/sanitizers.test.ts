// The quick tests that reach C++, run again on other builds. `npm run test:slow` makes those first.
import { isAbsolute } from "node:path";
import { expect, test } from "vitest";
import { binOf, ROOT } from "../../scripts/steps/commands.js";
import { CLANG, canBuild, SANITIZED } from "../../scripts/steps/variants.js";
import { run } from "./package-tools.js";

const TESTS = [
  "test/native/kernels",
  "test/native/arguments",
  "test/model/tiny-models",
  "test/model/lifecycle",
  "test/model/gguf-models",
];

async function expectTestsToPass(build, workerEnvironment = {}) {
  const command = [...binOf("vitest"), "run", "--maxWorkers=1", ...TESTS];
  const env = { ...workerEnvironment, RESIDPROBE_ADDON: build.addon, NO_COLOR: "1" };
  expect(await run(command, { cwd: ROOT, env })).toContain(`${TESTS.length} passed`);
}

// Node is not built with the sanitizers, so their runtime is loaded ahead of it. Node frees little
// at exit, which would count as leaks.
test.for([
  ["address and undefined-behaviour", SANITIZED.address, "libasan.so"],
  ["thread", SANITIZED.thread, "libtsan.so"],
])("the %s sanitizers find nothing", async ([, build, library], { skip }) => {
  skip(!canBuild(build), "needs g++ on Linux");
  const runtime = (await run([build.compiler, `-print-file-name=${library}`])).trim();
  skip(!isAbsolute(runtime), `needs GCC's ${library}`);
  expect(await run(["objdump", "-p", build.addon])).toContain(library);
  await expectTestsToPass(build, {
    LD_PRELOAD: runtime,
    ASAN_OPTIONS: "detect_leaks=0",
    // V8 guards its calls to memcpy and the like with atomics that the sanitizer cannot see.
    TSAN_OPTIONS: "halt_on_error=1 ignore_interceptors_accesses=1",
  });
});

test("the addon that Clang builds passes too", async ({ skip }) => {
  skip(!canBuild(CLANG), "needs clang++ on Linux");
  await expectTestsToPass(CLANG);
});
