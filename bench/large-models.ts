import { bench, clearResults, extract } from "./extraction.ts";
import { command, scratch } from "./measure.ts";
import { randomCheckpoint } from "./random-checkpoint.ts";
import { cost, heading, row } from "./table.ts";

const PYTHIA_2_8B = {
  model_type: "gpt_neox",
  num_hidden_layers: 32,
  hidden_size: 2560,
  intermediate_size: 10_240,
  num_attention_heads: 32,
  max_position_embeddings: 2048,
  vocab_size: 50_304,
};

/** But for the vocabulary, which is SmolLM2's 49,152 tokens and not 32,000. */
const TINY_LLAMA = {
  model_type: "llama",
  num_hidden_layers: 22,
  hidden_size: 2048,
  intermediate_size: 5632,
  num_attention_heads: 32,
  num_key_value_heads: 4,
  max_position_embeddings: 2048,
  vocab_size: 49_152,
};

/** Needs 16 GB of disk for the two random checkpoints. */
export async function largeModels(
  prompts: string[],
  data: string,
  joined: string[],
): Promise<void> {
  const pythia = await randomCheckpoint("pythia-2.8b-shape", PYTHIA_2_8B, "pythia-160m");
  const llama = await randomCheckpoint("tinyllama-shape", TINY_LLAMA, "smollm2-135m-instruct");
  // A folder's weights are hashed on first use.
  for (const folder of [llama, pythia]) extract(["Hash"], folder, 1, "--layers", "0");

  heading("Large models", ["work", "time", "peak memory", "GOP/s"]);
  const rate = (model: string, runs: number, ...options: string[]): string =>
    bench(prompts, model, runs, ...options).gops.toFixed(0);
  row(["`extract`, GPT-2", ...cost(extract(prompts, "gpt2", 3)), rate("gpt2", 3)]);
  row([
    "`extract`, Pythia-410M",
    ...cost(extract(prompts, "pythia-410m", 1)),
    rate("pythia-410m", 1),
  ]);
  const streamed = rate(pythia, 1, "--max-memory", "1GB");
  row(["`extract`, Pythia-2.8B's shape", ...cost(extract(prompts, pythia, 1)), streamed]);
  const input = [data, ...joined.flatMap((path) => ["--with", path])];
  const study = ["study", ...input, "-m", llama, "--out", scratch("large-study"), "--overwrite"];
  row(["`study`, TinyLlama's shape", ...cost(command(study, 1, clearResults)), ""]);
}
