// TransformerLens's names for the models of the families that residprobe runs.

/** The hub once knew these without an owner, as "gpt2". Python's cache may use either name. */
export const FORMERLY_OWNERLESS = [
  "distilbert/distilgpt2",
  ...["", "-medium", "-large", "-xl"].map((size) => `openai-community/gpt2${size}`),
];

/** Each size of Pythia, with the size that it was first published under. */
const PYTHIA_SIZES = {
  "70m": "19m",
  "160m": "125m",
  "410m": "350m",
  "1b": "800m",
  "1.4b": "1.3b",
  "2.8b": "2.7b",
  "6.9b": "6.7b",
  "12b": "13b",
};

/** Every way to join one choice from each list. */
function combinations(...lists: string[][]): string[] {
  return lists.reduce((starts, ends) => starts.flatMap((start) => ends.map((end) => start + end)));
}

const PYTHIA_VARIANTS = ["", "-deduped", "-v0", "-deduped-v0"];

/** The alias of each is the part after the slash, without any "-hf". */
const REPOSITORIES = [
  ...FORMERLY_OWNERLESS,
  ...combinations(["EleutherAI/pythia-"], Object.keys(PYTHIA_SIZES), PYTHIA_VARIANTS),
  ...combinations(["EleutherAI/pythia-"], ["14m", "31m", "160m-seed1", "160m-seed2", "160m-seed3"]),
  "EleutherAI/gpt-neox-20b",
  ...combinations(["Qwen/Qwen1.5-"], ["0.5B", "1.8B", "4B", "7B", "14B"], ["", "-Chat"]),
  ...combinations(["Qwen/Qwen2-"], ["0.5B", "1.5B", "7B"], ["", "-Instruct"]),
  ...combinations(
    ["Qwen/Qwen2.5-"],
    ["0.5B", "1.5B", "3B", "7B", "14B", "32B", "72B"],
    ["", "-Instruct"],
  ),
  ...combinations(
    ["meta-llama/Llama-2-"],
    ["7b", "7b-chat", "13b", "13b-chat", "70b-chat"],
    ["-hf"],
  ),
  ...combinations(["meta-llama/Llama-"], ["3.1-8B", "3.2-1B", "3.2-3B"], ["", "-Instruct"]),
  ...combinations(["EleutherAI/gpt-neo-"], ["125m", "1.3B", "2.7B"]),
  ...combinations(["Qwen/Qwen3-"], ["0.6B", "1.7B", "4B", "8B", "14B"]),
  ...combinations(["google/gemma-2-"], ["2b", "9b", "27b"], ["", "-it"]),
  ...combinations(["google/gemma-3-"], ["1b", "4b", "12b", "27b"], ["-pt", "-it"]),
  ...combinations(["codellama/CodeLlama-7b"], ["", "-Instruct", "-Python"], ["-hf"]),
  ...combinations(["01-ai/Yi-"], ["6B", "34B"], ["", "-Chat"]),
];

const NICKNAMES = {
  "openai-community/gpt2": ["gpt2-small"],
  "distilbert/distilgpt2": ["gpt2-xs", "distil-gpt2", "distill-gpt2", "distillgpt2"],
  "EleutherAI/pythia-70m": ["pythia"],
  "EleutherAI/pythia-70m-v0": ["pythia-v0"],
  "EleutherAI/gpt-neox-20b": ["gpt-neox", "neox"],
  "Qwen/QwQ-32B-Preview": ["qwen-32b-preview"],
};

/** The repository for each name, which is in lower case. */
export function aliases(): Map<string, string> {
  const table = new Map<string, string>();
  for (const repository of REPOSITORIES) {
    const name = repository.toLowerCase().replace(/^.*\/|-hf$/g, "");
    table.set(name, repository);
    for (const [size, firstSize] of Object.entries(PYTHIA_SIZES)) {
      table.set(name.replace(`pythia-${size}`, `pythia-${firstSize}`), repository);
    }
  }
  for (const [repository, names] of Object.entries(NICKNAMES)) {
    for (const name of names) table.set(name, repository);
  }
  return table;
}
