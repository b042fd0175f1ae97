// npm test [-- VITEST ARGUMENTS]: builds, which checks the types, then lints and tests.
import { buildCheckout } from "./steps/checkout.js";
import { binOf, perform, runVisibly } from "./steps/commands.js";
import { lint } from "./steps/lint.js";

perform(() => {
  buildCheckout();
  lint();
  runVisibly([...binOf("vitest"), "run", ...process.argv.slice(2)], "Tests failed.");
});
