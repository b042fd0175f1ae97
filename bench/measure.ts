import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { median } from "../dist/model/benchmark.js";

/** A path from the root of the checkout. */
export const inCheckout = (path: string): string =>
  fileURLToPath(new URL(`../${path}`, import.meta.url));

export function scratch(name: string): string {
  mkdirSync(inCheckout(".bench/scratch"), { recursive: true });
  return inCheckout(`.bench/scratch/${name}`);
}

export function saveJson(name: string, value: unknown): string {
  writeFileSync(scratch(name), JSON.stringify(value));
  return scratch(name);
}

export interface Timing {
  seconds: number;
  megabytes: number;
}

export interface PeerTiming {
  warmSeconds: number;
  firstResultSeconds: number;
  peakMegabytes: number;
  result?: unknown;
}

/** Through a shell, because on Linux a direct child inherits our own peak memory. */
export function execute(program: string, args: string[], env: NodeJS.ProcessEnv) {
  const shell = ["-c", '"$@"; exit $?', "sh", program, ...args];
  const done = spawnSync("sh", shell, { encoding: "utf8", env, maxBuffer: 2 ** 28 });
  if (done.status !== 0) throw new Error(`${args.join(" ")} failed:\n${done.error ?? done.stderr}`);
  return done;
}

const REPORT_PEAK = 'process.on("exit", () => console.error(process.resourceUsage().maxRSS))';

/** Runs residprobe from process start to exit, and gives the median time and the highest peak. */
export function command(
  args: string[],
  runs = 1,
  before?: () => void,
): Timing & { output: string } {
  const preload = [
    "--import",
    `data:text/javascript,${REPORT_PEAK}`,
    inCheckout("dist/cli/main.js"),
  ];
  const env = { ...process.env, RESIDPROBE_RESULT_CACHE: scratch("results") };
  const timings = Array.from({ length: runs }, () => {
    before?.();
    const started = performance.now();
    const { stdout, stderr } = execute(process.execPath, [...preload, ...args], env);
    const seconds = (performance.now() - started) / 1000;
    return { seconds, megabytes: (Number(stderr.trim().split("\n").at(-1)) * 1024) / 1e6, stdout };
  });
  return {
    seconds: median(timings.map(({ seconds }) => seconds)),
    megabytes: Math.max(...timings.map(({ megabytes }) => megabytes)),
    output: timings[0].stdout,
  };
}

/** The median of `runs` calls, after one that warms up. */
export async function warmSeconds(call: () => Promise<unknown>, runs: number): Promise<number> {
  await call();
  const times: number[] = [];
  while (times.length < runs) {
    const started = performance.now();
    await call();
    times.push((performance.now() - started) / 1000);
  }
  return median(times);
}

export function peer(script: string, args: string[], settings: NodeJS.ProcessEnv = {}): PeerTiming {
  // Where these are set, they hold NumPy to an older CPU's kernels.
  const { OPENBLAS_CORETYPE: _core, OPENBLAS_L2_SIZE: _cache, ...env } = process.env;
  const python = process.env.PYTHON ?? "python3";
  const { stdout } = execute(python, [inCheckout(`bench/peers/${script}`), ...args], {
    ...env,
    ...settings,
  });
  return JSON.parse(stdout.trim().split("\n").at(-1) as string);
}
