// npm's `install`: builds from source where no prebuilt addon loads. Having this script is also
// what keeps npm from running node-gyp, and so from needing Python.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { buildAddon, OWN_BUILD } from "./steps/addon.js";
import { perform, ROOT } from "./steps/commands.js";
import { requireNode } from "./steps/requirements.js";

async function hasAddon() {
  try {
    const { loadAddon } = await import("../dist/native/load.js");
    return Boolean(loadAddon());
  } catch {
    return false;
  }
}

function removeIntermediates() {
  for (const name of readdirSync(OWN_BUILD.folder)) {
    if (name !== "Release") rmSync(join(OWN_BUILD.folder, name), { recursive: true, force: true });
  }
}

// A checkout is built by `npm start`, `npm test` or `npm run build`.
const isCheckout = existsSync(join(ROOT, "src"));
if (!isCheckout && !(await hasAddon())) {
  perform(() => {
    requireNode();
    buildAddon();
    removeIntermediates();
  });
}
