import type { EncodedPrompt, Model, RunOptions, Tokenizer } from "../../dist/index.js";
import { type Random, range } from "../../dist/stats/index.js";
import type { Shape } from "./residuals.ts";

/**
 * As much of a model as a study uses. It reads a word as a token and gives `residuals` for the rows.
 * Its embeddings and token probabilities are noise, and each untrained copy gives `untrained()`.
 */
export function simulatedModel(
  random: Random,
  { layers, width }: Shape,
  residuals: Float32Array,
  untrained: () => Float32Array,
): Model {
  const tokenizer = wordTokenizer();
  const giving = (values: Float32Array): unknown => ({
    info: { name: "simulated", identity: "simulated", layers, width },
    engine: { threads: 1 },
    tokenizer,
    run: async (prompts: EncodedPrompt[], { positions = [] }: RunOptions) => ({
      residuals: positions.map((position) => ({
        values,
        shape: [prompts.length, layers, width],
        layers: range(layers),
        position,
        site: "resid_post",
        center: false,
      })),
      continuations: prompts.map(({ text }) => text),
      tokenLogProbabilities: prompts.map(({ tokens }) =>
        Float32Array.from(tokens, () => Math.log(1 - random.uniform())),
      ),
    }),
    embeddings: async (tokens: number[]) =>
      new Float32Array(tokens.length * width).map(random.normal),
    withRandomWeights: () => giving(untrained()),
    async capture() {},
    dispose() {},
  });
  return giving(residuals) as Model;
}

function wordTokenizer(): Tokenizer {
  const words: string[] = [];
  const encode = (text: string): number[] =>
    text
      .split(" ")
      .map((word) => (words.includes(word) ? words.indexOf(word) : words.push(word) - 1));
  return {
    encode,
    decode: (tokens) => tokens.map((token) => words[token]).join(" "),
    view: (tokens) =>
      tokens.map((token, i) => ({ text: ` ${words[token]}`, start: i, end: i + 1 })),
    encodePrompts: (prompts) =>
      (prompts as EncodedPrompt[]).map(({ id, text }) => {
        const tokens = encode(text);
        return { id, text, tokens, textStart: 0, textEnd: tokens.length };
      }),
    warnings: () => [],
  };
}
