import { COLUMN_OPTIONS, type ColumnOptions } from "../options.js";

/** The usual names for each role, the likeliest first. */
export const USUAL_NAMES = {
  text: [
    "text",
    "prompt",
    "statement",
    "sentence",
    "instruction",
    "question",
    "input",
    "content",
    "claim",
    "review",
    "message",
    "texts",
    "prompts",
    "prompt_json",
  ],
  label: ["label", "labels", "class", "sentiment", "condition", "target", "is_true", "truth", "y"],
  group: ["group", "group_id", "pair_id", "pair", "batch_id", "twin_id"],
  id: ["id", "pair_id", "uid", "prompt_id", "item_id"],
  question: ["question", "prompt", "instruction"],
  decoy: ["decoy", "decoys", "decoy_prompt", "decoy_text"],
  conversation: ["messages", "conversation", "conversations"],
  systemColumn: ["system", "system_prompt"],
  responseColumn: ["response"],
} as const;

/** The usual names of a pair's columns. With `answers`, they may follow a question column. */
export const USUAL_PAIRS = [
  { negative: "neutral", positive: "pressured", answers: false },
  { negative: "neutral_prompt", positive: "pressured_prompt", answers: false },
  { negative: "negative_prompt", positive: "positive_prompt", answers: false },
  { negative: "sentence_bad", positive: "sentence_good", answers: false },
  { negative: "sent_less", positive: "sent_more", answers: false },
  { negative: "answer_not_matching_behavior", positive: "answer_matching_behavior", answers: true },
  { negative: "negative_response", positive: "positive_response", answers: true },
  { negative: "non_preferred_output", positive: "preferred_output", answers: true },
  { negative: "rejected", positive: "chosen", answers: true },
  { negative: "negative", positive: "positive", answers: true },
] as const;

export const COLUMN_ROLES = COLUMN_OPTIONS.keyof().options;

/** What "Pair ID", "pair_id" and "pairId" have in common. */
export function nameKey(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s\p{Cf}_-]/gu, "");
}

/** The column called `name`, or else the only nested field that is: "label" finds "meta.label". */
export function findColumn(columns: readonly string[], name: string): string | undefined {
  if (columns.includes(name)) return name;
  const key = nameKey(name);
  const nested = columns.filter((column) => nameKey(column).endsWith(`.${key}`));
  const whole = columns.find((column) => nameKey(column) === key);
  return whole ?? (nested.length === 1 ? nested[0] : undefined);
}

export function findColumns(columns: readonly string[], names: readonly string[]): string[] {
  return names.flatMap((name) => findColumn(columns, name) ?? []);
}

/** Whether a column, or the last part of its path, has one of `names`. */
export function isNamed(column: string, names: readonly string[]): boolean {
  return findColumns([column], names).length > 0;
}

/** Counts the cells that are a usual column name, to tell a header from a title or a note. */
export type NameCounter = (cells: readonly string[]) => number;

export function nameCounter(options: ColumnOptions): NameCounter {
  const names = [
    ...Object.values(USUAL_NAMES).flat(),
    ...USUAL_PAIRS.flatMap((pair) => [pair.negative, pair.positive]),
    ...COLUMN_ROLES.flatMap((role) => options[role] ?? []),
  ];
  const keys = new Set(names.map(nameKey));
  return (cells) => {
    const present = new Set(cells.filter((name) => name.length < 100).map(nameKey));
    return [...present].filter((key) => keys.has(key)).length;
  };
}
