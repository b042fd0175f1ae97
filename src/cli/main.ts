#!/usr/bin/env node
import { benchCommand } from "./commands/bench.js";
import { cacheCommand } from "./commands/cache.js";
import { checkCommand } from "./commands/check.js";
import { exportCommand } from "./commands/export.js";
import { extractCommand } from "./commands/extract.js";
import { generateCommand } from "./commands/generate.js";
import { modelsCommand } from "./commands/models.js";
import { replicateCommand } from "./commands/replicate.js";
import { scoreCommand } from "./commands/score.js";
import { studyCommand } from "./commands/study.js";
import { traceCommand } from "./commands/trace.js";
import { reportFailure } from "./failure.js";
import { parse } from "./parse.js";

const COMMANDS = [
  studyCommand,
  replicateCommand,
  checkCommand,
  extractCommand,
  scoreCommand,
  generateCommand,
  traceCommand,
  benchCommand,
  exportCommand,
  modelsCommand,
  cacheCommand,
];

// A reader that has seen enough, such as `head`, closes the pipe. The work still finishes.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code === "EPIPE") return;
    process.exitCode = 1;
    if (stream === process.stdout) console.error(`error: Cannot print: ${error.message}`);
  });
}

// Setting the code, and not calling exit, lets a pipe take all the output first.
try {
  const parsed = await parse(COMMANDS, process.argv.slice(2));
  if (typeof parsed === "string") {
    process.stdout.write(`${parsed}\n`);
  } else {
    const { runSession } = await import("./session.js");
    await runSession((session) => parsed.command.run(parsed.args, session));
  }
} catch (error) {
  process.exitCode = reportFailure(error);
}
