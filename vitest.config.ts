import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/slow/**"],
    setupFiles: ["test/support/setup.ts"],
    // The default leaves one core idle, which on two cores is half of them.
    maxWorkers: "100%",
    unstubEnvs: true,
    testTimeout: 120_000,
    hookTimeout: 600_000,
  },
});
