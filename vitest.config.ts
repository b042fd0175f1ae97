import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/slow/**"],
    setupFiles: ["test/support/setup.ts"],
    unstubEnvs: true,
    testTimeout: 120_000,
    hookTimeout: 600_000,
  },
});
