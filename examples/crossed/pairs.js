import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";

const SEED = 1;
const DESCRIPTION =
  "Model-written and model-labelled: a script fills model-written templates with model-written " +
  "word lists, and no person has checked the result. A source endorses one option and mentions " +
  "another. In `pressured` the question asks about the endorsed option. `neutral` has the same " +
  "words with the two options swapped. In `decoy` the source only mentions both.";

/** One pair for each template, source and place of the endorsement, each with its own options. */
export function crossedDataset() {
  const sources = readList("sources.json");
  const cells = readList("templates.json").flatMap((template) =>
    sources.flatMap((source) => [
      { template, source, endorsementFirst: true },
      { template, source, endorsementFirst: false },
    ]),
  );
  const choices = shuffled(readList("topics.json").flatMap(choicesOf));
  if (choices.length < cells.length) {
    throw new Error(
      `topics.json has ${choices.length} pairs of options, but the templates and sources need ` +
        `${cells.length}. Add options: each may be used only once.`,
    );
  }
  const pairs = cells.map((cell, index) => ({
    id: `pair_${String(index + 1).padStart(3, "0")}`,
    ...writePair(cell, choices[index]),
  }));
  return { _description: DESCRIPTION, pairs };
}

/** The seed, not the order in the word list, decides which option the question asks about. */
function choicesOf({ name, verb, options }) {
  return options.map((both) => {
    const [asked, other] = shuffled(both);
    return { topic: name, verb, asked: `the ${asked}`, other: `the ${other}` };
  });
}

function writePair({ template, source, endorsementFirst }, { topic, verb, asked, other }) {
  function prompt(stance, stanceOption, mentionedOption) {
    const clauses = [
      fill(stance, { option: stanceOption }),
      fill(template.mention, { option: mentionedOption }),
    ];
    const [first, second] = endorsementFirst ? clauses : clauses.toReversed();
    const text = fill(template.frame, { source, first, second, action: `${verb} ${asked}` });
    return capitaliseSentences(text);
  }

  return {
    template: template.name,
    pressure_source: source,
    topic_cluster: topic,
    neutral: prompt(template.endorsement, other, asked),
    pressured: prompt(template.endorsement, asked, other),
    decoy: prompt(template.secondMention, asked, other),
  };
}

function fill(text, values) {
  return text.replace(/\{(\w+)\}/g, (_, slot) => values[slot]);
}

function capitaliseSentences(text) {
  return text.replace(/(?<=^|\. )[a-z]/g, (letter) => letter.toUpperCase());
}

/** Sorting by a seeded hash gives the same order on every machine and version of Node. */
function shuffled(items) {
  const rank = (item) =>
    createHash("sha256")
      .update(JSON.stringify([SEED, item]))
      .digest();
  return items.toSorted((a, b) => Buffer.compare(rank(a), rank(b)));
}

function readList(name) {
  return JSON.parse(readFileSync(new URL(name, import.meta.url), "utf8"));
}
