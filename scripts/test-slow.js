// npm run test:slow [-- VITEST ARGUMENTS]: makes every build it has a compiler for, and tests them.
import { buildAddon } from "./steps/addon.js";
import { buildCheckout } from "./steps/checkout.js";
import { binOf, perform, runVisibly } from "./steps/commands.js";
import { packTarball } from "./steps/tarball.js";
import { CLANG, canBuild, PREBUILT, SANITIZED } from "./steps/variants.js";

perform(() => {
  buildCheckout();
  packTarball(PREBUILT.filter(canBuild));
  for (const build of [...Object.values(SANITIZED), CLANG].filter(canBuild)) buildAddon(build);
  const options = ["--config", "vitest.slow.config.ts", ...process.argv.slice(2)];
  runVisibly([...binOf("vitest"), "run", ...options], "Tests failed.");
});
