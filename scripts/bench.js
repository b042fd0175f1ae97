// npm run bench [-- ARGUMENTS]: builds, checks the types in bench/, and runs it as it is.
import { buildCheckout } from "./steps/checkout.js";
import { binOf, perform, runQuietly } from "./steps/commands.js";

perform(() => {
  buildCheckout();
  runQuietly([...binOf("typescript", "tsc"), "-p", "bench"], "TypeScript found errors in bench/.");
});
await import("../bench/main.ts");
