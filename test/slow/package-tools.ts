import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  closeSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { npm } from "../../scripts/steps/commands.js";

/** A folder outside the checkout, for the length of one test file. */
export function workspace() {
  const folder = mkdtempSync(join(tmpdir(), "residprobe slow "));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A user's environment, without what `npm run` adds. */
const plainEnvironment = () =>
  Object.fromEntries(Object.entries(process.env).filter(([key]) => !/^(npm_|VITEST)/.test(key)));

/** Output goes through files, because Node under Wine cannot write to a pipe. */
export async function attempt([program, ...args], { cwd = undefined, env = {} } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "residprobe-output-"));
  const paths = ["stdin", "stdout", "stderr"].map((name) => join(folder, name));
  const stdio = paths.map((path) => openSync(path, "w+"));
  try {
    const child = spawn(program, args, { cwd, stdio, env: { ...plainEnvironment(), ...env } });
    const [code, signal] = await once(child, "exit");
    const [, stdout, stderr] = paths.map((path) => readFileSync(path, "utf8"));
    return { status: code ?? signal, stdout, stderr };
  } finally {
    for (const descriptor of stdio) closeSync(descriptor);
    rmSync(folder, { recursive: true });
  }
}

/** What a command that must succeed prints. */
export async function run(command, options = {}) {
  const { status, stdout, stderr } = await attempt(command, options);
  if (status !== 0) throw new Error(`${command.join(" ")}: ${status}\n${stdout}\n${stderr}`);
  return stdout;
}

/** Installs `source` in a new project at `folder`, and returns the package's folder. */
export async function install(folder, source, env = {}) {
  mkdirSync(folder, { recursive: true });
  const options = { cwd: folder, env };
  writeFileSync(join(folder, "package.json"), "{}");
  await run([...npm(), "install", "--no-audit", "--allow-git=root", source], options);
  await run([...npm(), "run", "install"], { env, cwd: join(folder, "node_modules/residprobe") });
  return join(folder, "node_modules/residprobe");
}
