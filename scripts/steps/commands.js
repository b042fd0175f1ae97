// Runs other programs without a shell, so that paths with spaces and PowerShell need no care.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** A failure whose message says all there is to say. */
export class SetupError extends Error {}

export const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));

/** Progress goes to stderr: stdout belongs to the command that the user asked for. */
export const announce = (message) => console.error(message);

/** Runs a command, and shows its output only if it fails. */
export function runQuietly([program, ...args], failure) {
  const result = spawnSync(program, args, { cwd: ROOT, encoding: "utf8", maxBuffer: 2 ** 28 });
  if (result.status === 0) return result.stdout;
  const output = result.error?.message ?? result.stdout + result.stderr;
  throw new SetupError(`${output.trim()}\n\n${failure}`);
}

export function runVisibly([program, ...args], failure) {
  const { status } = spawnSync(program, args, { cwd: ROOT, stdio: "inherit" });
  if (status !== 0) throw new SetupError(failure);
}

/** What a command prints, or undefined if it is missing or fails. */
export function answerOf([program, ...args], input = "") {
  const { status, stdout } = spawnSync(program, args, { encoding: "utf8", input });
  return status === 0 ? stdout : undefined;
}

export const isInstalled = (program) => answerOf([program, "--version"]) !== undefined;

/** The command for a program that an installed package provides. */
export function binOf(packageName, program = packageName) {
  const manifest = createRequire(import.meta.url).resolve(`${packageName}/package.json`);
  const { bin } = readJson(manifest);
  return [process.execPath, join(dirname(manifest), bin[program] ?? bin)];
}

/** The command for npm. On Windows `npm` is a batch file, which only a shell can start. */
export function npm() {
  const caller = process.env.npm_execpath ?? "";
  if (basename(caller) === "npm-cli.js") return [process.execPath, caller];
  if (process.platform !== "win32") return ["npm"];
  return [process.execPath, join(dirname(process.execPath), "node_modules/npm/bin/npm-cli.js")];
}

/** Runs a script's steps. A failed step ends the process with its message and no stack trace. */
export function perform(steps) {
  try {
    steps();
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    announce(error.message);
    process.exit(1);
  }
}
