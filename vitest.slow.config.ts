import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/slow/**/*.test.ts"],
    setupFiles: ["test/support/setup.ts"],
    unstubEnvs: true,
    fileParallelism: false,
    // The default reporter does not say why a test was skipped.
    reporters: ["verbose"],
    testTimeout: 900_000,
    hookTimeout: 900_000,
  },
});
