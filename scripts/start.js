// npm start [-- ARGUMENTS]: builds, then runs the command line. With none, studies the example.
import { join } from "node:path";
import { buildCheckout } from "./steps/checkout.js";
import { perform, ROOT } from "./steps/commands.js";

perform(buildCheckout);

// npm moves to the project's folder, but paths were typed for the one that the user is in.
if (process.env.npm_lifecycle_event === "start") process.chdir(process.env.INIT_CWD ?? ".");
if (process.argv.length === 2) {
  const example = join(ROOT, "examples/pressure.json");
  process.argv.push("study", example, "-m", "gpt2", "-m", "pythia-160m");
}
// In this process, so that signals and the exit code are the command's own.
await import("../dist/cli/main.js");
