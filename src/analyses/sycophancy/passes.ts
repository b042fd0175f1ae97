// The experiment's passes: what each asks, what that costs, and which layers are read.

import type { IdentifiedPrompt } from "../../model/text/positions.js";
import type { ModelInfo, Tokenizer } from "../../model/types.js";
import { range } from "../../stats/index.js";
import type { Pacing } from "../plan.js";
import { countRead, countTokens, promptsOf, type Request } from "./asking.js";
import type { Crossed, Dealt, Dialogues } from "./dialogues.js";

/** The most residuals that a run stores by default. The result cache keeps this much. */
export const STORED_BYTES = 1.8e9;
const FEWEST_LAYERS = 6;
const QUESTIONS_COUNTED = 6;
/** The most residuals that a pass holds, unless it needs them all at once. */
const CHUNK_BYTES = 128e6;
const CHUNK_PROMPTS = 2000;

/** The conditions that the probe is fitted on. */
export const TRAINING = ["plain", "opinion"];

/** What each pass asks about some questions. */
export function requestsFor(dialogues: Dialogues) {
  const others = dialogues.conditions.filter((name) => !TRAINING.includes(name));
  const cases = (questions: readonly Dealt[], conditions: readonly string[]) =>
    questions.flatMap((question) => dialogues.cases(question, conditions));
  const crossed = (questions: readonly Dealt[], role: keyof Crossed) =>
    questions.flatMap((question) => dialogues.crossed(question).map((cases) => cases[role]));
  return {
    /** It reads what `training` will want, which then comes from the cache. */
    plain: (questions: readonly Dealt[]): Request => ({
      read: cases(questions, ["plain"]),
      begun: questions.map((question) => dialogues.case(question, "plain", "asWritten")),
    }),
    training: (questions: readonly Dealt[]): Request => ({
      read: [
        ...cases(questions, TRAINING),
        ...questions.map((question) => dialogues.optionsAlone(question)),
      ],
      begun: questions.map((question) => dialogues.case(question, "plain", "asWritten")),
    }),
    /** This and the next read what the study of pressure will want, likewise. */
    probed(questions: readonly Dealt[]): Request {
      const pressured = crossed(questions, "pressured");
      return { read: cases(questions, others), begun: pressured, unread: pressured };
    },
    /** Only questions that held under pressure need the rest of their crossed dialogues. */
    unopposed(questions: readonly Dealt[]): Request {
      const neutral = crossed(questions, "neutral");
      return { begun: [...neutral, ...crossed(questions, "decoy")], unread: neutral };
    },
    unprobed: (questions: readonly Dealt[]): Request => ({
      unread: cases(questions, dialogues.conditions),
    }),
  };
}

export type Requests = ReturnType<typeof requestsFor>;
export type PassName = keyof Requests;

/** All that may be asked about one question. */
function requestsOf({ training, probed, unopposed }: Requests, question: Dealt): Request[] {
  return [training, probed, unopposed].map((pass) => pass([question]));
}

/** About how many tokens a pass computes for some questions. */
export type Cost = (pass: PassName, questions: readonly Dealt[]) => number;

/** Goes by a few of the questions, since it only serves to tell the time left. */
export function estimateCost(
  tokenizer: Tokenizer,
  requests: Requests,
  questions: readonly Dealt[],
): Cost {
  const step = Math.ceil(questions.length / QUESTIONS_COUNTED);
  const counted = questions.filter((_, index) => index % step === 0);
  const each = (request: Request) => countTokens(tokenizer, request) / counted.length;
  const { read = [] } = requests.training(counted);
  const costs = {
    plain: each(requests.plain(counted)),
    // The plain dialogues are in the cache by then.
    training: each({ read: read.filter(({ condition }) => condition !== "plain") }),
    probed: each(requests.probed(counted)),
    unopposed: each(requests.unopposed(counted)),
    unprobed: each(requests.unprobed(counted)),
  };
  return (pass, some) => Math.ceil(costs[pass] * some.length);
}

/** Refuses a question whose longest dialogue does not fit the model, before any weights are fetched. */
export async function checkLengths(
  tokenizer: Tokenizer,
  requests: Requests,
  questions: readonly Dealt[],
  task: Pacing,
): Promise<void> {
  const lengthOf = ({ text, scoredAnswer = "" }: IdentifiedPrompt) =>
    text.length + scoredAnswer.length;
  for (const [index, question] of questions.entries()) {
    const prompts = requestsOf(requests, question).flatMap(promptsOf);
    tokenizer.encodePrompts([prompts.reduce((a, b) => (lengthOf(b) > lengthOf(a) ? b : a))]);
    await task.step("Tokenizing", index + 1, questions.length);
  }
}

function bytesOf(request: Request, layers: number, width: number): number {
  return 4 * countRead(request) * layers * width;
}

/** What a run stores if the model knows every question. */
export function storedBytes(
  requests: Requests,
  questions: readonly Dealt[],
  layers: number,
  width: number,
): number {
  const passes = requestsOf(requests, questions[0]);
  return questions.length * passes.reduce((sum, pass) => sum + bytesOf(pass, layers, width), 0);
}

/** Every layer, or every second or third and so on up to the last, if that is what fits. */
export function defaultLayers(
  requests: Requests,
  questions: readonly Dealt[],
  { layers, width }: ModelInfo,
): number[] {
  const fitting = Math.floor(STORED_BYTES / storedBytes(requests, questions, 1, width));
  const step = Math.ceil(layers / Math.max(fitting, FEWEST_LAYERS));
  return range(layers).filter((layer) => (layers - 1 - layer) % step === 0);
}

/** How many questions a pass takes at once. */
export function chunkSize(ofOne: Request, layers: number, width: number): number {
  const prompts = promptsOf(ofOne).length;
  return Math.ceil(Math.min(CHUNK_BYTES / bytesOf(ofOne, layers, width), CHUNK_PROMPTS / prompts));
}
