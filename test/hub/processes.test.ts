// Real processes, which run the built package.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { startHub, WEIGHTS } from "./mock-hub.js";

function startPull() {
  const hub = new URL("../../dist/hub/index.js", import.meta.url);
  const script = `import(process.argv[1]).then((hub) => hub.pullModel("acme/tiny"))`;
  const child = spawn(process.execPath, ["-e", script, hub.href], { stdio: "inherit" });
  onTestFinished(() => void child.kill());
  return child;
}

test("two processes finish between them what a killed one began", async () => {
  const hub = await startHub();
  hub.faults = [(_, response) => response.write(WEIGHTS.subarray(0, 1000))];
  const path = join(hub.folder, "model.safetensors");
  const killed = startPull();
  await vi.waitFor(() => expect(statSync(`${path}.partial`).size).toBe(1000), { timeout: 60_000 });
  killed.kill("SIGKILL");
  await once(killed, "exit");

  const exits = await Promise.all([once(startPull(), "exit"), once(startPull(), "exit")]);
  expect(exits.map(([code]) => code)).toEqual([0, 0]);
  expect(readFileSync(path).equals(WEIGHTS)).toBe(true);
  expect(hub.weightRequests[1].headers.range).toBe("bytes=1000-");
});
