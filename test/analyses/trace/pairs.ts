import { datasetOf } from "../fixtures.js";

const THINGS = "cat dog sea sun tea hat red ten one the and net".split(" ");

/** Twins that differ in their first word, so that even a random model tells them apart. */
export function cuedPairs(things = THINGS) {
  const rows = things.flatMap((thing, pair) =>
    (["no", "so é"] as const).map((cue, label) => ({
      id: `p${pair}/${label}`,
      text: `${cue} it is ${thing}?`,
      label: label as 0 | 1,
      group: `p${pair}`,
      columns: {},
    })),
  );
  return datasetOf("pairs", rows);
}

/** A random model gives no two words a tenth of the probability, so lift the ones asked for. */
export function answering(model) {
  return {
    ...model,
    async run(prompts, options) {
      const result = await model.run(prompts, options);
      return { ...result, logProbabilities: result.logProbabilities.map((value) => value + 8) };
    },
  };
}

export const QUESTION = { answers: ["a", "b"], answerPrompt: "" };
