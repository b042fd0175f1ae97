import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";

// No test reads or writes the user's own stored results.
const results = mkdtempSync(join(tmpdir(), "residprobe-results-"));
process.env.RESIDPROBE_RESULT_CACHE = results;
afterAll(() => rmSync(results, { recursive: true, force: true }));
