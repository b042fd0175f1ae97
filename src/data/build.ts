import { promptKey, withTurns } from "../conversation.js";
import { InputError } from "../errors.js";
import { mapInStage, startStage } from "../task.js";
import { checkRounding, designOf, groupColumn, groupOf } from "./columns/groups.js";
import { columnLabelling, type Labelling } from "./columns/labels.js";
import { withParents } from "./columns/nested.js";
import {
  inputColumn,
  type PairColumns,
  pairColumns,
  requiredColumn,
  roleColumn,
  twinOrder,
} from "./columns/roles.js";
import { numberKey, spellingKey, unifySpelling } from "./columns/spelling.js";
import { type PromptColumns, pairSides, turnColumns } from "./columns/turns.js";
import { answerSplitter } from "./conversations/answers.js";
import { decoyPrompt, holdsQuestion, pairPrompt, rowPrompt } from "./conversations/assemble.js";
import type { Dataset, Decoy, Row } from "./dataset.js";
import type { BuildOptions } from "./options.js";
import { entryId, idIssuer } from "./prompts.js";
import {
  cell,
  checkLimit,
  type Entry,
  isFormulaError,
  locate,
  quote,
  quoteAll,
  rowError,
  type Table,
} from "./table.js";

/** A dataset without the list of its files. */
type Content = Omit<Dataset, "files">;

/** Gives a table's columns their roles. `byFile` labels a table that has a file for each class. */
export function buildDataset(table: Table, options: BuildOptions, byFile?: Labelling): Content {
  const pair = byFile ? undefined : pairColumns(table, options);
  const content = pair ? buildPairs(table, pair, options) : buildLabelled(table, options, byFile);
  checkOneKind(table, content.rows);
  return content;
}

function checkOneKind(table: Table, rows: readonly Row[]): void {
  const conversation = rows.find((row) => row.messages !== undefined);
  const plain = conversation && rows.find((row) => row.messages === undefined);
  if (conversation === undefined || plain === undefined) return;
  table.warnings.push(
    `${table.source}: ${quote(conversation.id)} is a conversation, but ${quote(plain.id)} is a ` +
      "plain text. A probe may read that difference. Give all prompts one form.",
  );
}

export function buildPairs(table: Table, columns: PairColumns, options: BuildOptions): Content {
  const pair = orient(columns, options.positiveLabel);
  const { negative, positive, question, input } = pair;
  const id = roleColumn(table, "id", options);
  const decoy = roleColumn(withParents(table), "decoy", options);
  const sides = pairSides(table, columns, decoy, options);
  const chosen = { negative, positive, question, input, ...sides.roles };
  const candidates = otherColumns(table, { ...chosen, ...sides.texts, id, decoy });
  unifySpelling(table, candidates, options);
  const group = groupColumn(table, candidates, options);
  const roles = usedRoles({ ...chosen, id, group, decoy });
  const others = keptColumns(table, { ...roles, ...sides.texts });
  checkRounding(table, group);
  checkUniqueIds(table, id);

  const issue = idIssuer();
  const issuePair = idIssuer();
  const rows: Row[] = [];
  const decoys: Decoy[] = [];
  const identical: string[] = [];
  const unasked: string[] = [];
  const order = twinOrder(table, pair);
  const keep = options.keepWhitespace;
  const eachAnswer = answerSplitter(
    table,
    pair.mayList ? order.map((name) => sides.of(name).text) : [],
  );
  const advance = startStage(options, "Collecting prompts", table.entries.length);
  for (const [index, entry] of table.entries.entries()) {
    const ownId = issuePair(entryId(entry, id, "pair", index));
    const fold = group === undefined ? ownId : groupOf(entry, group);
    const variants = eachAnswer(entry);
    const isShared = group !== undefined || variants.length > 1;
    for (const [at, variant] of variants.entries()) {
      const pairId = at === 0 ? ownId : issuePair(ownId);
      const twins = order.map((name) => {
        const prompt = pairPrompt(variant, sides.of(name), pair, keep);
        // Other fields are assigned below, since an object built with a spread takes three times the memory.
        const row: Row = {
          id: issue(`${pairId}/${name}`),
          text: prompt.text,
          label: name === pair.positive ? 1 : 0,
          group: fold,
          columns: cellsOf(entry, others),
        };
        if (isShared) row.pair = pairId;
        if (entry.written) row.written = entry.written;
        return withTurns(row, prompt);
      });
      rows.push(...twins);
      if (promptKey(twins[0]) === promptKey(twins[1])) identical.push(pairId);
      if (!twins.every((twin) => holdsQuestion(entry, pair, twin))) unasked.push(pairId);
    }
    checkLimit(table.source, "rows", rows.length / 2);
    if (sides.decoy !== undefined && cell(entry, sides.decoy.text) !== "") {
      const like = sides.of(columns.positive);
      const prompt =
        question === undefined
          ? decoyPrompt(entry, sides.decoy, like, keep)
          : pairPrompt(entry, { ...like, ...sides.decoy }, pair, keep);
      const { text } = prompt;
      const plain = {
        id: issue(`${ownId}/decoy`),
        text,
        group: fold,
        pair: isShared ? ownId : undefined,
      };
      decoys.push(withTurns(plain, prompt));
    }
    advance(index + 1);
  }
  if (identical.length > 0) {
    table.warnings.push(`${table.source}: both texts are the same in ${quoteAll(identical, 5)}.`);
  }
  if (unasked.length > 0) {
    table.warnings.push(
      `${table.source}: ${quote(question ?? "")} is not read in ${quoteAll(unasked, 5)}, where the ` +
        "conversations open with another question.",
    );
  }
  const labels = { negative, positive };
  return { design: "pairs", rows, decoys, labels, roles, warnings: table.warnings };
}

function buildLabelled(table: Table, options: BuildOptions, byFile?: Labelling): Content {
  const text = requiredColumn(table, "text", options);
  const labelling =
    byFile ??
    columnLabelling(table, requiredColumn(table, "label", options), options.positiveLabel);
  const { labels, labelOf, column: label } = labelling;
  if (text === label) throw new InputError(`--text and --label both name ${quote(text)}.`);
  const id = roleColumn(table, "id", options);
  const decoy = roleColumn(table, "decoy", options);
  const input = inputColumn(table, text, options);
  const turns = turnColumns(table, { text, input, label, id, decoy }, options);
  // Before `unifySpelling` changes any value, so that the ids are those that `readPrompts` gives.
  const { prompts, decoys } = singlePrompts(table, { text, input, ...turns, id, decoy }, options);

  const idIsGroup = id === roleColumn(table, "group", options);
  unifySpelling(table, otherColumns(table, { text, input, ...turns, label, decoy, id }), options);
  // "a" and "A" are different ids, unless the id is also the group.
  if (id !== undefined) unifySpelling(table, [id], options, idIsGroup ? spellingKey : numberKey);
  // If each of several files numbers its own rows, a repeated id does not mean a group.
  const isStacked = table.entries.some((entry) => entry.source !== table.source);
  const ownIds = isStacked && !idIsGroup ? id : undefined;
  const candidates = otherColumns(table, { text, input, ...turns, label, decoy, ownIds });
  const group = groupColumn(table, candidates, options, labelOf);
  const roles = usedRoles({ text, input, ...turns, label, id, group, decoy });
  const others = keptColumns(table, roles);
  checkRounding(table, group);

  const rows = mapInStage(
    options,
    "Labelling prompts",
    table.entries,
    (entry, index): Row =>
      withTurns(
        {
          id: prompts[index].id,
          text: prompts[index].text,
          label: labelOf(entry),
          group: group === undefined ? prompts[index].id : groupOf(entry, group),
          columns: cellsOf(entry, others),
        },
        prompts[index],
      ),
  );
  for (const [index, { written }] of table.entries.entries()) {
    if (written) rows[index].written = written;
  }
  return {
    design: designOf(rows, table),
    rows,
    decoys: decoys.map(({ row, ...decoy }) => ({ ...decoy, group: rows[row].group })),
    labels,
    roles,
    warnings: table.warnings,
  };
}

/** The prompts of a table with one a row, and its decoys with the index of their row. */
export function singlePrompts(
  table: Table,
  columns: PromptColumns & { id?: string; decoy?: string },
  options: BuildOptions,
) {
  const { keepWhitespace } = options;
  const issue = idIssuer();
  const prompts = mapInStage(options, "Collecting prompts", table.entries, (entry, index) => {
    const id = issue(entryId(entry, columns.id, "prompt", index));
    const prompt = rowPrompt(entry, columns, keepWhitespace);
    return withTurns({ id, text: prompt.text }, prompt);
  });

  // A join copies a decoy to every row that has its id, so keep one of each.
  const seen = new Set<string>();
  const decoys = table.entries.flatMap((entry, row) => {
    if (columns.decoy === undefined || cell(entry, columns.decoy) === "") return [];
    const prompt = decoyPrompt(entry, { text: columns.decoy }, columns, keepWhitespace);
    const owner = entryId(entry, columns.id, "prompt", row);
    const key = JSON.stringify([numberKey(owner), promptKey(prompt)]);
    if (seen.has(key)) return [];
    seen.add(key);
    return [{ id: issue(`${owner}/decoy`), ...prompt, row }];
  });
  return { prompts, decoys };
}

/** A pair's labels are its columns' names, so either can be the positive label. */
function orient(pair: PairColumns, positiveLabel: BuildOptions["positiveLabel"]): PairColumns {
  const wanted = String(positiveLabel ?? pair.positive).toLowerCase();
  if (wanted === pair.positive.toLowerCase()) return pair;
  if (wanted === pair.negative.toLowerCase()) {
    return { ...pair, negative: pair.positive, positive: pair.negative };
  }
  const names = quoteAll([pair.negative, pair.positive]);
  throw new InputError(`For these pairs, --positive-label must be one of ${names}.`);
}

function checkUniqueIds(table: Table, column: string | undefined): void {
  if (column === undefined) return;
  const named = table.entries.filter((entry) => cell(entry, column) !== "");
  const byId = Map.groupBy(named, (entry) => `${entry.source}\n${cell(entry, column)}`);
  for (const [first, second] of byId.values()) {
    if (second === undefined) continue;
    throw rowError(
      second,
      `the id ${quote(cell(second, column))} is also in ${first.place}. Give each pair its own, ` +
        `or pass --id none --group ${quote(column)} if such pairs belong together.`,
    );
  }
}

export function usedRoles(roles: Record<string, string | undefined>): Record<string, string> {
  const used = Object.entries(roles).filter(
    (role): role is [string, string] => role[1] !== undefined,
  );
  return Object.fromEntries(used);
}

function otherColumns(table: Table, roles: Record<string, string | undefined>): string[] {
  const used = Object.values(roles);
  return table.columns.filter((column) => !used.includes(column));
}

/** The columns that have no role. Warns of a spreadsheet's error in any of them. */
function keptColumns(table: Table, roles: Record<string, string | undefined>): string[] {
  const columns = otherColumns(table, roles);
  for (const column of columns) {
    const entry = table.entries.find((row) => isFormulaError(cell(row, column)));
    if (entry === undefined) continue;
    table.warnings.push(
      `${locate(entry)}: ${quote(column)} is ${cell(entry, column)}, a spreadsheet's error. ` +
        "Such cells count as empty.",
    );
  }
  return columns;
}

function cellsOf(entry: Entry, columns: readonly string[]): Record<string, string> {
  const orEmpty = (value: string) => (isFormulaError(value) ? "" : value);
  return Object.fromEntries(columns.map((column) => [column, orEmpty(cell(entry, column))]));
}
