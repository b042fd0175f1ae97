import { writeFileSync } from "node:fs";
import { basename } from "node:path";
import { loadTokenizer } from "../dist/index.js";
import { bench, clearResults, extract } from "./extraction.ts";
import { command, execute, type PeerTiming, scratch } from "./measure.ts";
import { randomGguf } from "./random-gguf.ts";
import { cost, heading, row, versus } from "./table.ts";

/** About the default limit on a machine with 8 GB. */
const LAPTOP_MEMORY = ["--max-memory", "5GB"];

function requireFiles(files: string[]): void {
  if (files.length === 0) throw new Error("Name a GGUF file with --gguf.");
}

/** `LLAMA_EXTRACT` names the program that is built from peers/llama_extract.cpp. */
export async function ggufFiles(prompts: string[], files: string[]): Promise<void> {
  requireFiles(files);
  heading("GGUF files: residprobe / llama.cpp", [
    "file",
    "warm pass",
    "GOP/s",
    "start to file",
    "peak memory",
  ]);
  for (const file of files) {
    const encoded = (await loadTokenizer(file, { chat: false })).encodePrompts(prompts);
    writeFileSync(scratch("ids.txt"), encoded.map(({ tokens }) => tokens.join(" ")).join("\n"));
    const program = process.env.LLAMA_EXTRACT ?? "llama_extract";
    const { stdout } = execute(program, [file, scratch("ids.txt")], process.env);
    const theirs: PeerTiming = JSON.parse(stdout);
    const ours = bench(prompts, file, 3);
    const warm = versus(ours.warmSeconds, theirs.warmSeconds);
    row([basename(file), warm, ours.gops.toFixed(0), ...cost(extract(prompts, file, 1))]);
  }
}

/** Needs 5 GB of disk. The first of `files` lends its tokenizer. */
export async function largeGguf(
  prompts: string[],
  {
    data,
    joined,
    files,
    depth,
  }: { data: string; joined: string[]; files: string[]; depth: number },
): Promise<void> {
  requireFiles(files);
  const model = await randomGguf(depth, files[0]);
  // A file is hashed on first use.
  extract(["Hash"], model, 1, "--layers", "0");

  heading(`A Q4_K_M file of Llama 3.1 8B's shape, with ${depth} blocks`, [
    "work",
    "time",
    "peak memory",
    "GOP/s",
  ]);
  const small = bench(prompts, "gpt2", 3).gops;
  row(["`extract`, GPT-2", ...cost(extract(prompts, "gpt2", 1)), small.toFixed(0)]);
  const { gops } = bench(prompts, model, 1, "--max-memory", "1.3GB");
  const rate = `${gops.toFixed(0)} = **${((100 * gops) / small).toFixed(0)}%**`;
  row(["`extract`", ...cost(extract(prompts, model, 1)), rate]);
  const input = [data, ...joined.flatMap((path) => ["--with", path])];
  const study = ["study", ...input, "-m", model, "--out", scratch("large-study"), "--overwrite"];
  row(["`study`", ...cost(command([...study, ...LAPTOP_MEMORY], 1, clearResults)), ""]);
}
