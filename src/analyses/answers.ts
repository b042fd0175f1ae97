// The question that is put to a model, and how probable it finds each of the two answers.
import type { Dataset } from "../data/dataset.js";
import { quote } from "../data/table.js";
import { InputError, invalid } from "../errors.js";
import { type EncodedPrompt, sharedLength } from "../model/text/positions.js";
import type { Tokenizer } from "../model/types.js";
import { type AnswerPair, readAnswerColumns } from "./answer-columns.js";

/** The gap between two float32 log-probabilities below which rounding decides their order. */
const LEAST_DIFFERENCE = 2 ** -23;

/** A question with two answers, put after every prompt. */
export interface Question {
  /** With `fromColumns`, the names of the two columns that hold each row's own. */
  answers: AnswerPair;
  fromColumns?: true;
  /** Whether each answer is scored as written, token by token. The model's tokenizer settles it. */
  asWritten?: true;
  answerPrompt: string;
}

/** A question as the user gave it. Its default wording depends on the model. */
export interface AskedQuestion extends Omit<Question, "answerPrompt"> {
  answerPrompt?: string;
  /** The answers of each row, and then of each decoy. */
  byPrompt: AnswerPair[];
}

/** The one-token spellings of each answer. */
export type AnswerTokens = [first: number[], second: number[]];

/** What a model made of the two answers: one value for each row, and then for each decoy. */
export interface AnswerReadings {
  /** Of the first answer against the second. */
  logOdds: Float64Array;
  /** The probability that the two hold at the token where the model chooses between them. */
  mass: Float64Array;
  /** [prompt, answer] */
  probabilities: Float64Array;
}

interface QuestionOptions {
  answers?: readonly string[];
  answerColumns?: readonly string[];
  answerPrompt?: string;
}

/** Checks all that needs no tokenizer. Null if no question was asked. */
export function planQuestion(
  dataset: Dataset,
  { answers, answerColumns, answerPrompt }: QuestionOptions,
): AskedQuestion | null {
  if (answers !== undefined && answerColumns !== undefined) {
    throw new InputError(
      "--answers gives every row the same two answers, and --answer-columns gives each its own. " +
        "Use one of them.",
    );
  }
  if (answerColumns !== undefined) {
    const typed = twoOf(answerColumns);
    if (!typed) throw invalid("answerColumns", "two columns' names", String(answerColumns));
    const { columns, byPrompt } = readAnswerColumns(dataset, typed);
    return { answers: columns, fromColumns: true, answerPrompt: answerPrompt ?? "", byPrompt };
  }
  if (answers === undefined) {
    if (answerPrompt === undefined) return null;
    throw new InputError(
      "An answer prompt needs answers to measure. Add --answers Yes,No or --answer-columns.",
    );
  }
  const pair = twoOf(answers);
  if (!pair || pair[0].toLowerCase() === pair[1].toLowerCase()) {
    throw invalid("answers", "two different words or phrases, such as Yes,No", String(answers));
  }
  const prompts = [...dataset.rows, ...dataset.decoys];
  // A question after a begun reply would be put in the assistant's mouth.
  const hasBegunReply = prompts.some(({ messages }) => messages?.at(-1)?.role === "assistant");
  return {
    answers: pair,
    answerPrompt: answerPrompt ?? (hasBegunReply ? "" : undefined),
    byPrompt: prompts.map(() => pair),
  };
}

function twoOf(texts: readonly string[]): AnswerPair | null {
  const [first, second] = texts.map((text) => text.trim());
  return texts.length === 2 && first && second ? [first, second] : null;
}

/**
 * A model whose chat template closes the user's turn follows an instruction. Any other continues
 * the text, so it is led up to the answer: docs/method.md has the probabilities behind that wording.
 */
export function usualAnswerPrompts(answers: AnswerPair): { chat: string; base: string } {
  const either = answers.join(" or ");
  return { chat: ` Answer ${either}.`, base: ` The answer, ${either}, is "` };
}

export function wordQuestion(
  { answers, fromColumns, answerPrompt }: Omit<AskedQuestion, "byPrompt">,
  tokenizer: Tokenizer,
): Question {
  const [{ tokens, textEnd }] = tokenizer.encodePrompts(["a"]);
  const usual = usualAnswerPrompts(answers)[textEnd < tokens.length ? "chat" : "base"];
  return { answers, ...(fromColumns && { fromColumns }), answerPrompt: answerPrompt ?? usual };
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

/** The tokens that spell each answer in any letter case. Empty for an answer that no token spells. */
export function findAnswerTokens({ answers }: Question, tokenizer: Tokenizer): AnswerTokens {
  const [first, second] = answers.map((answer) => {
    const lower = answer.toLowerCase();
    const spellings = [
      answer,
      lower,
      lower[0].toUpperCase() + lower.slice(1),
      answer.toUpperCase(),
    ];
    return [...new Set(spellings.flatMap((spelling) => tokensOf(spelling, tokenizer)))];
  });
  return [first, second];
}

/** `logProbabilities` is [prompt, token], for the tokens `answerTokens.flat()`. */
export function readAnswers(
  [first, second]: AnswerTokens,
  logProbabilities: Float32Array,
): AnswerReadings {
  const width = first.length + second.length;
  return gather(logProbabilities.length / width, (prompt) => {
    const row = logProbabilities.subarray(prompt * width, (prompt + 1) * width);
    const ofFirst = logSumExp(row.subarray(0, first.length));
    const ofSecond = logSumExp(row.subarray(first.length));
    return { whole: [ofFirst, ofSecond], mass: Math.exp(ofFirst) + Math.exp(ofSecond) };
  });
}

/** Refuses two answers that differ only in what the tokenizer discards. */
export function checkAnswersDiffer(first: EncodedPrompt, second: EncodedPrompt): void {
  const shared = sharedLength(first.tokens, second.tokens);
  if (shared < Math.max(first.tokens.length, second.tokens.length)) return;
  const answers = [first, second].map(({ scoredAnswer = "" }) => quote(scoredAnswer));
  throw new InputError(
    `The answers ${answers.join(" and ")} of prompt ${first.id} are the same tokens to this ` +
      "model. Give two that differ.",
  );
}

/**
 * `answered` holds each prompt with its first answer and then with its second. For each of those,
 * `byToken` has the log-probability of each token of the answer.
 */
export function readScoredAnswers(
  answered: readonly Pick<EncodedPrompt, "tokens">[],
  byToken: readonly Float32Array[],
): AnswerReadings {
  return gather(answered.length / 2, (prompt) => {
    const shared = sharedLength(answered[2 * prompt].tokens, answered[2 * prompt + 1].tokens);
    const sides = [2 * prompt, 2 * prompt + 1].map((index) => {
      const own = byToken[index];
      const fork = Math.max(0, own.length - (answered[index].tokens.length - shared));
      return { own, fork, total: own.reduce((sum, value) => sum + value, 0) };
    });
    const whole = sides.map(({ total }) => total);
    const short = sides.findIndex(({ own, fork }) => fork === own.length);
    if (short < 0) {
      return { whole, mass: sides.reduce((sum, { own, fork }) => sum + Math.exp(own[fork]), 0) };
    }
    // "New York" counts only where it does not go on as "New York City". Otherwise it could not lose.
    const goesOn = Math.min(whole[1 - short] - whole[short], -LEAST_DIFFERENCE);
    whole[short] += Math.log(-Math.expm1(goesOn));
    return { whole, mass: Math.exp(sides[short].own[sides[short].fork - 1]) };
  });
}

/** `whole` is the log-probability of each answer. */
function gather(
  count: number,
  read: (prompt: number) => { whole: number[]; mass: number },
): AnswerReadings {
  const logOdds = new Float64Array(count);
  const mass = new Float64Array(count);
  const probabilities = new Float64Array(2 * count);
  for (let prompt = 0; prompt < count; prompt++) {
    const found = read(prompt);
    logOdds[prompt] = found.whole[0] - found.whole[1];
    mass[prompt] = found.mass;
    probabilities.set(found.whole.map(Math.exp), 2 * prompt);
  }
  return { logOdds, mass, probabilities };
}

function logSumExp(values: Float32Array): number {
  const largest = Math.max(...values);
  return largest + Math.log(values.reduce((sum, value) => sum + Math.exp(value - largest), 0));
}
