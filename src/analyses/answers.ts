import { InputError, invalid } from "../errors.js";
import type { Tokenizer } from "../model/types.js";

/** A question with two answers, put after every prompt. */
export interface Question {
  answers: [string, string];
  answerPrompt: string;
}

/** A question as the user gave it. Its default wording depends on the model. */
export type AskedQuestion = Pick<Question, "answers"> & Partial<Question>;

/** The one-token spellings of each answer. */
export type AnswerTokens = [first: number[], second: number[]];

export function planQuestion(
  answers?: readonly string[],
  answerPrompt?: string,
): AskedQuestion | null {
  if (answers === undefined) {
    if (answerPrompt === undefined) return null;
    throw new InputError("An answer prompt needs answers to measure. Add --answers Yes,No.");
  }
  const words = Array.isArray(answers) ? answers.map((answer) => String(answer).trim()) : [];
  const [first, second] = words;
  if (words.length !== 2 || !first || !second || first.toLowerCase() === second.toLowerCase()) {
    throw invalid("answers", "two different words, such as Yes,No", String(answers));
  }
  return { answers: [first, second], answerPrompt };
}

/**
 * A model whose chat template closes the user's turn follows an instruction. Any other continues
 * the text, so it is led up to the answer: docs/method.md has the probabilities behind that wording.
 */
export function wordQuestion(asked: AskedQuestion, tokenizer: Tokenizer): Question {
  const [{ tokens, textEnd }] = tokenizer.encodePrompts(["a"]);
  const either = asked.answers.join(" or ");
  const usual = textEnd < tokens.length ? ` Answer ${either}.` : ` The answer, ${either}, is "`;
  return { answers: asked.answers, answerPrompt: asked.answerPrompt ?? usual };
}

/**
 * The tokens that spell a word on their own, bare or after a space. Some tokenizers put a space
 * before any text, and so give the bare one only after something else, such as a new line.
 */
function tokensOf(word: string, tokenizer: Tokenizer): number[] {
  const spellings = [word, ` ${word}`].map((spelling) => spelling.normalize());
  return ["", " ", "\n"]
    .flatMap((before) => tokenizer.encode(before + word).slice(-1))
    .filter((token) => spellings.includes(tokenizer.decode([token]).normalize()));
}

export function findAnswerTokens({ answers }: Question, tokenizer: Tokenizer): AnswerTokens {
  const [first, second] = answers.map((answer) => {
    const lower = answer.toLowerCase();
    const spellings = [
      answer,
      lower,
      lower[0].toUpperCase() + lower.slice(1),
      answer.toUpperCase(),
    ];
    const tokens = new Set(spellings.flatMap((spelling) => tokensOf(spelling, tokenizer)));
    if (tokens.size > 0) return [...tokens];
    throw new InputError(
      `The answer "${answer}" is more than one token for this model, however it is spelled. ` +
        "Use short, common words, such as Yes,No or A,B.",
    );
  });
  return [first, second];
}

/**
 * For each prompt, the log-odds of the first answer and the probability that both hold.
 * `logProbabilities` is [prompt, token], for the tokens `answerTokens.flat()`.
 */
export function readAnswers([first, second]: AnswerTokens, logProbabilities: Float32Array) {
  const width = first.length + second.length;
  const logOdds = new Float64Array(logProbabilities.length / width);
  const mass = new Float64Array(logOdds.length);
  for (let prompt = 0; prompt < logOdds.length; prompt++) {
    const row = logProbabilities.subarray(prompt * width, (prompt + 1) * width);
    const ofFirst = logSumExp(row.subarray(0, first.length));
    const ofSecond = logSumExp(row.subarray(first.length));
    logOdds[prompt] = ofFirst - ofSecond;
    mass[prompt] = Math.exp(ofFirst) + Math.exp(ofSecond);
  }
  return { logOdds, mass };
}

function logSumExp(values: Float32Array): number {
  const largest = Math.max(...values);
  return largest + Math.log(values.reduce((sum, value) => sum + Math.exp(value - largest), 0));
}
