import type { Model, Tokenizer } from "../../model/types.js";
import { softmax } from "../../stats/index.js";
import type { Task } from "../../task.js";
import type { Contrast, LayerLens } from "./result.js";

const TOKENS_LISTED = 5;

/** Reads each layer's mean residuals, [layer][label][width], as if the model ended there. */
export async function readLayers(
  model: Model,
  means: readonly Float64Array[][],
  task: Task,
): Promise<LayerLens[]> {
  const lenses: LayerLens[] = [];
  for (const [layer, [negative, positive]] of means.entries()) {
    const overall = negative.map((value, i) => (value + positive[i]) / 2);
    const vectors = Float32Array.from([...negative, ...positive, ...overall]);
    const [ofNegative, ofPositive, ofAll] = await model.logits(vectors, task);
    const probabilities = softmax(ofAll);
    const likeliest = largest(ofAll).map((token) => ({
      text: spell(model.tokenizer, token),
      probability: probabilities[token],
    }));
    const leaning = ofPositive.map((logit, token) => logit - ofNegative[token]);
    lenses.push({ layer, likeliest, ...contrastOf(model.tokenizer, leaning) });
  }
  return lenses;
}

export async function readDirection(model: Model, direction: Float64Array, task: Task) {
  const [logits] = await model.logits(new Float32Array(direction), { direction: true, ...task });
  return contrastOf(model.tokenizer, logits);
}

function contrastOf(tokenizer: Tokenizer, leaning: Float32Array): Contrast {
  const listed = (values: Float32Array) => largest(values).map((token) => spell(tokenizer, token));
  return { negative: listed(leaning.map((value) => -value)), positive: listed(leaning) };
}

function largest(values: Float32Array): number[] {
  const tokens: number[] = [];
  for (let token = 0; token < values.length; token++) {
    if (values[token] <= values[tokens[TOKENS_LISTED - 1]]) continue;
    tokens.push(token);
    tokens.sort((a, b) => values[b] - values[a]).splice(TOKENS_LISTED);
  }
  return tokens;
}

/** An output matrix can have more rows than the tokenizer has tokens. */
function spell(tokenizer: Tokenizer, token: number): string {
  return tokenizer.view([token])[0]?.text || `<token ${token}>`;
}
