#!/usr/bin/env node
import { parse } from "./parse.js";
import { reportFailure, runSession } from "./terminal/session.js";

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
  const parsed = await parse(process.argv.slice(2));
  if (typeof parsed === "string") {
    process.stdout.write(`${parsed}\n`);
  } else {
    const { run } = await parsed.command.load();
    await runSession((session) => run(parsed.args, session));
  }
} catch (error) {
  process.exitCode = reportFailure(error);
}
