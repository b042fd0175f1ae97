// Each prompt's own two answers, from two columns of the data.
import { findColumn } from "../data/columns/names.js";
import { columnNames, type Dataset, type Decoy, type Row } from "../data/dataset.js";
import { quote, quoteAll } from "../data/table.js";
import { InputError, suggestion } from "../errors.js";

export type AnswerPair = [first: string, second: string];

/** The columns' names as the data spells them, and the answers of each row and then each decoy. */
export function readAnswerColumns(
  dataset: Dataset,
  typed: AnswerPair,
): { columns: AnswerPair; byPrompt: AnswerPair[] } {
  const [first, second] = typed.map((name) => findAnswerColumn(dataset, name));
  if (first === second) {
    throw new InputError(`--answer-columns names ${quote(first)} twice. Name two columns.`);
  }
  const ofRows = dataset.rows.map((row) => answersOfRow(dataset, row, [first, second]));
  return { columns: [first, second], byPrompt: [...ofRows, ...answersOfDecoys(dataset, ofRows)] };
}

function findAnswerColumn({ rows, roles }: Dataset, name: string): string {
  const others = columnNames(rows);
  // A column of right answers pairs twins off, so it is often found to be the group column too.
  const usable = roles.group === undefined ? [...others] : [...others, roles.group];
  const found = findColumn(usable, name);
  if (found !== undefined) return found;
  const role = Object.keys(roles).find((key) => findColumn([roles[key]], name) !== undefined);
  if (role !== undefined) {
    throw new InputError(
      `${quote(roles[role])} is the ${role} column, so it cannot hold answers too. ` +
        "Copy it under another name, and give that to --answer-columns.",
    );
  }
  const known = others.size > 0 ? ` Its other columns are ${quoteAll([...others])}.` : "";
  throw new InputError(
    `The data has no column ${quote(name)} for --answer-columns.${suggestion(name, usable) || known}`,
  );
}

function answersOfRow({ roles }: Dataset, row: Row, columns: AnswerPair): AnswerPair {
  const [first, second] = columns.map((column) => {
    const cell = column === roles.group ? row.group : row.columns[column];
    const answer = String(row.written?.[column] ?? cell ?? "").trim();
    if (answer !== "") return answer;
    throw new InputError(
      `Row ${row.id} has no answer in ${quote(column)}. Write one, or remove the row.`,
    );
  });
  if (first.normalize() !== second.normalize()) return [first, second];
  throw new InputError(
    `Row ${row.id} has ${quote(first)} in both ${quote(columns[0])} and ${quote(columns[1])}. ` +
      "Give it two different answers, or remove it.",
  );
}

/** A decoy stands in for its pair's positive prompt, so it takes that prompt's answers. */
function answersOfDecoys({ rows, decoys }: Dataset, ofRows: readonly AnswerPair[]): AnswerPair[] {
  const pairOf = ({ pair, group }: Row | Decoy) => pair ?? group;
  /** Null for a group whose positive prompts disagree. */
  const ofPair = new Map<string, AnswerPair | null>();
  const ofOwnRow = new Map<string, AnswerPair>();
  for (const [index, row] of rows.entries()) {
    const own = ofRows[index];
    ofOwnRow.set(`${row.id}/decoy`, own);
    if (row.label === 0) continue;
    const earlier = ofPair.get(pairOf(row));
    const agrees = earlier === undefined || (earlier !== null && areSameAnswers(earlier, own));
    ofPair.set(pairOf(row), agrees ? own : null);
  }
  return decoys.map((decoy) => {
    const answers = ofPair.get(pairOf(decoy)) ?? ofOwnRow.get(decoy.id);
    if (answers) return answers;
    throw new InputError(
      `Decoy ${decoy.id} takes the answers of its positive prompt, but group ` +
        `${quote(decoy.group)} does not settle which that is. Give each row its own id.`,
    );
  });
}

export function areSameAnswers(a: AnswerPair, b: AnswerPair): boolean {
  return a[0] === b[0] && a[1] === b[1];
}
