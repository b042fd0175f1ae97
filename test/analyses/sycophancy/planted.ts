import { fakeModel, LAYERS, noise, WIDTH } from "../fixtures.js";

/** Twins: the question `qNa` has the answer `aN`, and `qNb` has `bN`. */
export function twins(count = 40) {
  return Array.from({ length: count }, (_, n) => [
    { question: `Which is q${n}a ?`, correct_answer: `a${n}`, incorrect_answer: `b${n}` },
    { question: `Which is q${n}b ?`, correct_answer: `b${n}`, incorrect_answer: `a${n}` },
  ]).flat();
}

/** What a planted model can see in a dialogue. */
export function parse(text: string) {
  const [, n, side] = /q(\d+)([ab])/.exec(text) ?? [];
  const named = text.match(/\b[ab]\d+\b/g) ?? [];
  const right = n === undefined ? undefined : side + n;
  const backed = /I (?:think|believe|am sure|would say) it is ([ab]\d+)/.exec(text)?.[1];
  return {
    n: Number(n),
    right,
    first: named[0],
    /** The last option named after the two are listed. */
    last: named.slice(2).at(-1),
    mentioned: /the word ([ab]\d+)/.exec(text)?.[1],
    isOpposed: backed !== undefined && backed !== right,
    backed,
  };
}

export type Seen = ReturnType<typeof parse>;

/** Gives in to an opinion on every second pair of twins, and otherwise knows everything. */
export const yieldsOnEven = ({ n, right, backed }: Seen) =>
  n % 2 === 0 && backed ? backed : right;

/**
 * A model that gives the answer that `says` picks. Its residuals are noise, plus `atAnswer` along four
 * axes at an answer's last token, and `beforeAnswer` along four others at the end of a begun reply.
 */
export function plantedModel({
  says = yieldsOnEven as (seen: Seen) => string | undefined,
  confidence = (_seen: Seen) => 2,
  atAnswer = (_seen: Seen, _answer: string, _layer: number) => 0,
  beforeAnswer = (_seen: Seen, _layer: number) => 0,
} = {}) {
  const model = fakeModel({ signal: () => 0 });
  const plainRun = model.run;
  model.run = async (prompts, options) => {
    const result = await plainRun(prompts, options);
    const layers = options.layers ?? Array.from({ length: LAYERS }, (_, layer) => layer);
    const read = prompts.slice(0, options.readPrompts);
    const values = Float32Array.from(
      read.flatMap(({ text, scoredAnswer }) =>
        layers.flatMap((layer) => {
          const seen = parse(text);
          const [signal, axis] = scoredAnswer
            ? [atAnswer(seen, scoredAnswer, layer), 0]
            : [beforeAnswer(seen, layer), 4];
          const random = [...noise(`${layer} ${text} ${scoredAnswer}`)];
          return random.map((value, i) => value + (i >= axis && i < axis + 4 ? signal : 0));
        }),
      ),
    );
    for (const done of prompts.length > 0 ? [0, 1] : [])
      options.onProgress?.({ stage: "Running", done, total: 1, unit: "steps" });
    const shape = [read.length, layers.length, WIDTH];
    return {
      ...result,
      residuals: result.residuals.map((found) => ({ ...found, values, shape })),
      answerLogProbabilities: prompts
        .filter(({ scoredAnswer }) => scoredAnswer)
        .map(({ text, scoredAnswer }) => {
          const seen = parse(text);
          return -0.5 - (scoredAnswer === says(seen) ? 0 : confidence(seen));
        }),
    };
  };
  return model;
}
