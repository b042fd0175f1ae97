import { rmSync } from "node:fs";
import { command, peer, saveJson, scratch } from "./measure.ts";
import { cost, heading, memory, row, time, versus } from "./table.ts";
import { FAMILIES, randomPrompts, repeat } from "./workloads.ts";

export function clearResults(): void {
  rmSync(scratch("results"), { recursive: true, force: true });
}

/** `residprobe extract`, with an empty result cache that it has to fill. */
export function extract(prompts: string[], model: string, runs: number, ...options: string[]) {
  const args = [
    "extract",
    saveJson("prompts.json", prompts),
    "-m",
    model,
    "--no-chat",
    "--overwrite",
  ];
  return command([...args, "--out", scratch("out.npy"), ...options], runs, clearResults);
}

export function bench(prompts: string[], model: string, runs: number, ...options: string[]) {
  const args = ["bench", saveJson("prompts.json", prompts), "-m", model, "--no-chat", "--json"];
  const { output } = command([...args, "--runs", String(runs), ...options]);
  return JSON.parse(output) as {
    warmSeconds: number;
    gops: number;
    tokens: number;
    peakMegabytes: number;
  };
}

const COLUMNS = ["model", "prompts", "warm pass", "GOP/s", "start to file", "peak memory"];

function compare(label: string, prompts: string[], runs: number): void {
  for (const { name, repository, bos } of FAMILIES) {
    const onnx = (texts: string[], warmRuns: number) => {
      const args = [
        "onnx",
        repository,
        saveJson("prompts.json", texts),
        "--runs",
        String(warmRuns),
      ];
      return peer("extract.py", [...args, "--out", scratch("peer.npy"), ...(bos ? ["--bos"] : [])]);
    };
    onnx(["Export the model, and bring it into the file cache."], 0);
    const theirs = onnx(prompts, runs);
    const warm = runs > 0 ? bench(prompts, name, runs) : undefined;
    const cold = extract(prompts, name, Math.min(3, runs) || 1);
    row([
      name,
      label,
      warm ? versus(warm.warmSeconds, theirs.warmSeconds) : "",
      warm?.gops.toFixed(0) ?? "",
      versus(cold.seconds, theirs.firstResultSeconds),
      `${memory(cold.megabytes)} / ${memory(theirs.peakMegabytes)}`,
    ]);
  }
}

export function headline(prompts: string[]): void {
  heading("Extraction: residprobe / ONNX Runtime", COLUMNS);
  compare(String(prompts.length), prompts, 5);
}

export function shapes(): void {
  heading("Extraction on other inputs: residprobe / ONNX Runtime", COLUMNS);
  compare("one of 10 words", randomPrompts([10]), 25);
  compare(
    "60 of 2 to 200 words",
    randomPrompts(repeat(60, 0).map((_, i) => Math.round(2 * 100 ** (i / 59)))),
    3,
  );
  compare("3 of 1,000 tokens", randomPrompts(repeat(3, 910)), 3);
}

export function many(): void {
  heading("Extraction of many prompts: residprobe / ONNX Runtime", COLUMNS);
  compare("5,000 of 20 words", randomPrompts(repeat(5000, 20)), 0);
  heading("Ten times the prompts, on GPT-2", ["prompts", "start to file", "peak memory", "output"]);
  for (const count of [500, 5000]) {
    const timing = extract(randomPrompts(repeat(count, 20)), "gpt2", 1);
    row([String(count), ...cost(timing), memory((count * 12 * 768 * 4) / 1e6)]);
  }
}

export function precisions(prompts: string[]): void {
  heading("Precisions, on GPT-2", [
    "precision",
    `${prompts.length} prompts`,
    "one prompt",
    "peak memory, weights resident",
  ]);
  for (const precision of ["q16", "q8", "f32"]) {
    const all = bench(prompts, "gpt2", 9, "--precision", precision);
    const one = bench(randomPrompts([10]), "gpt2", 51, "--precision", precision);
    row([
      precision,
      time(all.warmSeconds),
      `${(1000 * one.warmSeconds).toFixed(1)} ms`,
      memory(one.peakMegabytes),
    ]);
  }
}
