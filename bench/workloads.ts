import { readPrompts } from "../dist/data/index.js";
import { createRandom } from "../dist/stats/index.js";
import { inCheckout } from "./measure.ts";

export const EXAMPLE = inCheckout("examples/pressure.json");

export const FAMILIES = [
  { name: "gpt2", repository: "openai-community/gpt2", bos: true },
  { name: "pythia-160m", repository: "EleutherAI/pythia-160m", bos: false },
  { name: "smollm2-135m-instruct", repository: "HuggingFaceTB/SmolLM2-135M-Instruct", bos: false },
];

export async function textsOf(path: string): Promise<string[]> {
  return (await readPrompts(path)).prompts.map(({ text }) => text);
}

const WORDS = [...new Set((await textsOf(EXAMPLE)).join(" ").match(/\b[a-z]+\b/g))];

/** Seeded strings of the example's words, one of each length. They share almost no prefix. */
export function randomPrompts(lengths: number[]): string[] {
  const random = createRandom(lengths.length);
  const word = (): string => WORDS[random.below(WORDS.length)];
  return lengths.map((length) => Array.from({ length }, word).join(" "));
}

export const repeat = (count: number, length: number): number[] => Array(count).fill(length);
