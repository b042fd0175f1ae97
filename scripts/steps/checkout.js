import { addonStamp, buildAddon } from "./addon.js";
import { installDependencies } from "./dependencies.js";
import { requireBuildTools, requireNode } from "./requirements.js";
import { compileTypeScript } from "./typescript.js";

/** Takes a clone in any state to one that runs, doing only what is out of date. */
export function buildCheckout() {
  requireNode();
  // Name a missing tool before the wait for the dependencies.
  if (!addonStamp().isCurrent) requireBuildTools();
  installDependencies();
  compileTypeScript();
  buildAddon();
}
