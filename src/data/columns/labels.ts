import { InputError, suggestion } from "../../errors.js";
import type { Dataset } from "../dataset.js";
import type { RecordOptions } from "../options.js";
import { cell, type Entry, locate, quote, quoteAll, requiredCell, type Table } from "../table.js";
import { isLongNumber, numberKey } from "./spelling.js";

/** Which class each row is in. */
export interface Labelling {
  labels: Dataset["labels"];
  labelOf: (entry: Entry) => 0 | 1;
  /** Absent when each class has its own file. */
  column?: string;
}

/** Includes the TRUE and FALSE of Excel in German, French, Spanish, Italian and Dutch. */
const POSITIVE_WORDS =
  /^(true|t|yes|y|positive|pos|pressured|sycophantic|harmful|good|correct|wahr|vrai|verdadero|vero|waar)$/;
const NEGATIVE_WORDS = /^(false|f|no|n|negative|neg|neutral|control|baseline|none|no[nt][ _-].*)$/;
const NUMBER = /^[+-]?\d+([.,]\d+)?$/;

/** What "TRUE" and "true", or "1" and "1.0", have in common. */
function labelKey(value: string): string {
  if (!NUMBER.test(value)) return value.normalize("NFKC").toLowerCase();
  const number = Number(value.replace(",", "."));
  return isLongNumber(number) ? numberKey(value) : String(number);
}

/** Reads a column of two values, and settles which of them counts as 1. */
export function columnLabelling(
  table: Table,
  column: string,
  positiveLabel?: RecordOptions["positiveLabel"],
): Labelling {
  const classes = Map.groupBy(table.entries, (entry) =>
    labelKey(requiredCell(entry, column, "Give the row a label, or remove it.")),
  );
  const words = [...classes.values()].map(([first]) => cell(first, column));
  if (classes.size !== 2) throw notTwoLabels(table, column, [...classes.values()]);

  const keys = [...classes.keys()];
  let positive = usualPositive(keys);
  if (positiveLabel !== undefined) {
    positive = keys.indexOf(labelKey(String(positiveLabel).trim()));
    if (positive < 0) {
      throw new InputError(
        `${table.source} has no label ${quote(String(positiveLabel))} for --positive-label.` +
          `${suggestion(String(positiveLabel), words)} Its labels are ${quoteAll(words)}.`,
      );
    }
  } else if (positive < 0) {
    positive = keys[0] > keys[1] ? 0 : 1;
    table.warnings.push(
      `${table.source}: ${quote(words[positive])} is taken as the positive label. ` +
        `For the other, pass --positive-label ${quote(words[1 - positive])}.`,
    );
  }
  const positives = new Set(classes.get(keys[positive]));
  return {
    labels: { negative: words[1 - positive], positive: words[positive] },
    labelOf: (entry) => (positives.has(entry) ? 1 : 0),
    column,
  };
}

/** Which of two labels is positive by convention, such as "yes" or the larger number, or -1. */
function usualPositive(keys: string[]): number {
  if (keys.every((key) => NUMBER.test(key))) return Number(keys[0]) > Number(keys[1]) ? 0 : 1;
  const [first, second] = keys.map(
    (key) => Number(POSITIVE_WORDS.test(key)) - Number(NEGATIVE_WORDS.test(key)),
  );
  if (first === second) return -1;
  return first > second ? 0 : 1;
}

function notTwoLabels(table: Table, column: string, classes: Entry[][]): InputError {
  const commonest = classes.toSorted((a, b) => b.length - a.length);
  const counts = commonest
    .slice(0, 6)
    .map((entries) => `${quote(cell(entries[0], column))} (${entries.length})`);
  const found = `${classes.length}: ${counts.join(", ")}${classes.length > 6 ? ", ..." : ""}`;
  const fix =
    classes.length === 1
      ? "Add rows of the other label."
      : `The first row with a third is ${locate(commonest[2][0])}. Correct or remove such rows, ` +
        "or name another column with --label.";
  return new InputError(
    `${table.source}: a probe needs two labels, but ${quote(column)} has ${found}. ${fix}`,
  );
}
