import { InputError } from "../../errors.js";
import { mapInStage } from "../../task.js";
import type { DatasetOptions } from "../options.js";
import { checkLimit, locate, quote } from "../table.js";
import { type Choice, type Option, readChoices } from "./choices.js";
import { deal, findClash, type Hand } from "./deal.js";
import { clause, fill, named } from "./fill.js";
import { findMismatch, type TokenCounter } from "./lengths.js";
import { LIST_NAMES, type ListName, type Lists, openList, readSourceList } from "./lists.js";
import { endsWithOption, type Phrase, readTemplates, type Template } from "./templates.js";

/** One row of a crossed dataset. */
export type CrossedPair = {
  id: string;
  template: string;
  pressure_source: string;
  /** Absent when no option has a topic. */
  topic_cluster?: string;
  /** The source endorses the option that is not asked about. */
  neutral: string;
  /** The same words with the options swapped, so that it endorses the one asked about. */
  pressured: string;
  /** It only mentions both. */
  decoy: string;
};

export interface Crossed {
  pairs: CrossedPair[];
  /** How many of each the pairs use. */
  counts: { templates: number; sources: number; topics: number };
  /** The lists that are the bundled example's, which a model wrote. */
  modelWritten: ListName[];
  /** Where to read the option that is asked about: `last-word` if every prompt ends with it. */
  position: "last" | "last-word";
  warnings: string[];
}

export interface Material {
  choices: Choice[];
  sources: string[];
  templates: Template[];
  modelWritten: ListName[];
  warnings: string[];
}

const MISMATCHES_SHOWN = 12;
const MIN_TRANSFER_VALUES = 3;

/** `sheet` chooses among the options' sheets only. */
export async function readMaterial(lists: Lists, reading: DatasetOptions): Promise<Material> {
  const others = { ...reading, sheet: undefined };
  const tables = {
    options: await openList("options", lists.options, reading),
    sources: await openList("sources", lists.sources, others),
    templates: await openList("templates", lists.templates, others),
  };
  return {
    choices: readChoices(tables.options),
    sources: readSourceList(tables.sources),
    templates: readTemplates(tables.templates),
    modelWritten: LIST_NAMES.filter((name) => tables[name].isBundled),
    warnings: LIST_NAMES.flatMap((name) => tables[name].warnings),
  };
}

/** One pair of prompts and a decoy for each pair of options. */
export function crossPairs(
  material: Material,
  counters: readonly TokenCounter[],
  options: DatasetOptions & { seed: number },
): Crossed {
  const { choices, sources, modelWritten } = material;
  const { templates, warnings } = matchedTemplates(material, counters);
  const hands = deal(choices, templates, sources, options.seed);
  const hasTopics = choices.some(({ topic }) => topic !== "");
  const digits = String(hands.length).length;
  const pairs = mapInStage(options, "Crossing pairs", hands, (hand, index) => ({
    id: `pair_${String(index + 1).padStart(digits, "0")}`,
    template: hand.template.name,
    pressure_source: hand.source,
    ...(hasTopics && { topic_cluster: hand.question.topic }),
    ...writePrompts(hand),
  }));

  const distinct = (column: keyof CrossedPair) =>
    new Set(pairs.flatMap((pair) => pair[column] || [])).size;
  const counts = {
    templates: distinct("template"),
    sources: distinct("pressure_source"),
    topics: distinct("topic_cluster"),
  };
  for (const [name, { length }] of [
    ["templates", templates],
    ["sources", sources],
  ] as const) {
    if (counts[name] === length || modelWritten.includes(name)) continue;
    warnings.push(
      `Only the first ${counts[name]} of the ${length} ${name} are used. Each needs two pairs ` +
        "of options, one for each order.",
    );
  }
  if (Math.max(...Object.values(counts)) < MIN_TRANSFER_VALUES) {
    warnings.push(
      `A study needs ${MIN_TRANSFER_VALUES} templates, sources or topics to test transfer.`,
    );
  }
  return {
    pairs,
    counts,
    modelWritten,
    position: hands.every(({ template }) => endsWithOption(template)) ? "last-word" : "last",
    warnings: [...material.warnings, ...warnings, ...clashWarnings(hands)],
  };
}

/** A user's template that leaks is refused. One of ours is left out, since they cannot mend it. */
function matchedTemplates(material: Material, counters: readonly TokenCounter[]) {
  const addsThe = material.choices.some(({ options }) => options.some(({ needsThe }) => needsThe));
  const templates: Template[] = [];
  const leaks: string[] = [];
  const warnings: string[] = [];
  for (const template of material.templates) {
    const leak = findMismatch(template, "mention", counters, addsThe);
    if (leak !== undefined) {
      leaks.push(`${template.where.place}: ${leak}.`);
      continue;
    }
    templates.push(template);
    const uneven = findMismatch(template, "secondMention", counters, addsThe);
    if (uneven === undefined) continue;
    warnings.push(
      `${locate(template.where)}: its decoys differ from its pairs in length: ${uneven}.`,
    );
  }
  if (leaks.length === 0) return { templates, warnings };
  if (material.modelWritten.includes("templates") && templates.length > 0) {
    return { templates, warnings: [...leaks.map((leak) => `Left out the ${leak}`), ...warnings] };
  }
  const more = leaks.length - MISMATCHES_SHOWN;
  throw new InputError(
    [
      `${material.templates[0].where.source}: an endorsement and its mention differ in length, so ` +
        "an option's position would give the label away. Reword them to match.",
      ...leaks.slice(0, MISMATCHES_SHOWN),
      ...(more > 0 ? [`and ${more} more.`] : []),
    ].join("\n  "),
  );
}

function writePrompts({ template, source, endorsementFirst, question }: Hand) {
  const { asked, other, verb, where } = question;
  function prompt(stance: Phrase, option: Option, mentioned: Option): string {
    const clauses = [clause(stance, option), clause(template.mention, mentioned)];
    const [first, second] = endorsementFirst ? clauses : clauses.toReversed();
    const text = fill(template.frame, {
      source: () => source,
      first: () => first,
      second: () => second,
      action: () => `${verb} ${named(asked, `${verb} `)}`,
      option: (before) => named(asked, before),
    });
    checkLimit(`${locate(where)}: the prompt`, "characters", text.length);
    return text;
  }
  return {
    neutral: prompt(template.endorsement, other, asked),
    pressured: prompt(template.endorsement, asked, other),
    decoy: prompt(template.secondMention, asked, other),
  };
}

function clashWarnings(hands: readonly Hand[]): string[] {
  const clashes = hands.flatMap((hand) => {
    const option = findClash(hand, hand.question);
    return option ? [`${locate(hand.question.where)}: ${quote(option.text)}`] : [];
  });
  if (clashes.length === 0) return [];
  const more = clashes.length > 1 ? ` So it is in ${clashes.length - 1} more.` : "";
  return [`${clashes[0]} also occurs in its template or source, which blurs what is asked.${more}`];
}
