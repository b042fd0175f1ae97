// The table of prompts: twins and their decoy side by side, the worst mistakes first.
import type { StudyResult } from "../../../analyses/study/result.js";
import { signed } from "../../../wording/report/names.js";
import { MISTAKES } from "../../../wording/report/study.js";
import type { CsvRow } from "../../files/csv.js";
import type { Role } from "../../palette.js";
import { shorten } from "../../printable.js";
import { shortLabels } from "../../select.js";
import { comparePrompts, type ShownTurn, shownTurns } from "../../turns.js";
import { findTwins, margin, type ScoredText, scoredTexts, type Twins } from "../../twins.js";
import { csvLink, verbatim } from "../elements.js";
import { type Content, type Html, html } from "../html.js";

const TEXTS_SHOWN = 500;
const MAX_FILTERS = 8;
const MAX_FILTER_VALUES = 200;
const LONGEST_NAME = 40;

const ROLES: Role[] = ["negative", "positive", "decoy"];

/** One row of the table. */
interface Row {
  twins: Twins;
  texts: ScoredText[];
  /** Its place in the data. */
  index: number;
  /** The lowest margin of any text under any model. */
  worst: number;
}

/** A column of the user's data, with each value's count of rows, and of rows with a mistake. */
interface Filter {
  column: string;
  values: { value: string; rows: number; wrong: number }[];
}

export function mistakeTable(result: StudyResult): Html {
  const all = findTwins(scoredTexts(result)).map((twins, index): Row => {
    const texts = Object.values(twins);
    const margins = texts.flatMap((text) => text.scores.map((score) => margin(text, score)));
    return { twins, texts, index, worst: Math.min(...margins) };
  });
  const pairs = all.filter(({ texts }) => texts.length > 1).length;
  const hasTwins = pairs > 0;
  const roles = hasTwins ? ROLES.filter((role) => all.some(({ twins }) => twins[role])) : [];
  const shown = all
    .toSorted((a, b) => a.worst - b.worst)
    .slice(0, Math.ceil(TEXTS_SHOWN / (roles.length || 1)));
  const filters = filtersOf(all);
  const names = MISTAKES.roles(shortLabels(result.data.labels));
  const models = result.models.map(({ name }) => name);

  const body = shown.map((row) => {
    const turns = turnsOf(row.twins);
    const cell = (text: ScoredText | undefined) =>
      html`<td>${text && textCell(text, names[text.role], turns[text.role], models)}</td>`;
    const cells = hasTwins ? roles.map((role) => cell(row.twins[role])) : cell(row.texts[0]);
    return html`<tr data-tags="${tagsOf(row, filters)}">${cells}</tr>`;
  });
  const counts = {
    rows: all.length,
    pairs,
    wrong: all.filter(isWrong).length,
    shown: shown.length,
  };
  return html`<p>${MISTAKES.intro(hasTwins, roles.includes("decoy"))} ${MISTAKES.extent(counts)}</p>
    <div class="filters" hidden>
      ${filters.map(filterMenu)}
      ${orderMenu(shown, models)}
      <div>
        <label><input type="checkbox" autocomplete="off" value="wrong"> ${MISTAKES.onlyMistakes}</label>
        <label>${MISTAKES.rowsShown} <output>${shown.length}</output></label>
      </div>
    </div>
    <div class="scroll tall" tabindex="0"><table class="twins">
      <tbody>${body}</tbody>
    </table></div>
    ${csvLink({ name: "mistakes", rows: shown.flatMap((row, i) => savedRows(row, i, models)) })}`;
}

function isWrong(row: Row): boolean {
  return row.worst < 0;
}

/** Twins are compared with each other, and a decoy with the positive prompt that it imitates. */
function turnsOf({ negative, positive, decoy }: Twins): Partial<Record<Role, ShownTurn[]>> {
  if (!negative || !positive) return {};
  const [ofNegative, ofPositive] = comparePrompts(negative, positive);
  const ofDecoy = decoy && comparePrompts(positive, decoy)[1];
  return { negative: ofNegative, positive: ofPositive, decoy: ofDecoy };
}

function textCell(
  text: ScoredText,
  label: string,
  turns: ShownTurn[] | undefined,
  models: string[],
): Html {
  const scores = text.scores.map((score, m) => {
    const isMistake = margin(text, score) < 0;
    const value = isMistake ? html`<b class="failed">✗ ${signed(score)}</b>` : signed(score);
    return models.length > 1 ? html`<div>${shorten(models[m], 24)} ${value}</div>` : value;
  });
  const words = (turns ?? shownTurns(text)).map(turnBlock);
  return html`<div class="scores"><b>${label}</b> ${scores}</div>${words}<small>${shorten(text.id, 80)}</small>`;
}

function turnBlock({ role, passages, skipped }: ShownTurn): Html {
  const words = verbatim(
    passages.map(({ text, differs }) => (differs ? html`<mark>${text}</mark>` : text)),
  );
  if (role === undefined) return words;
  const gap = skipped > 0 && html`<i>${MISTAKES.skippedTurns(skipped)}</i>`;
  return html`<div class="turn">${gap}<i>${role}</i>${words}</div>`;
}

function turnLines({ role, passages, skipped }: ShownTurn): string[] {
  const words = passages.map(({ text }) => text).join("");
  const line = role === undefined ? words : `${role}: ${words}`;
  return skipped > 0 ? [MISTAKES.skippedTurns(skipped), line] : [line];
}

/** Twins can differ in a column. Their row then has both values. */
function valuesOf({ texts }: Row, column: string): Set<string> {
  return new Set(texts.flatMap(({ columns }) => columns?.[column] ?? []).filter(Boolean));
}

/** The columns that sort rows into kinds. Values come by their share of mistakes, highest first. */
function filtersOf(rows: Row[]): Filter[] {
  const columns = new Set<string>();
  for (const { texts } of rows) {
    for (const column of Object.keys(texts[0].columns ?? {})) columns.add(column);
  }
  const filters = [...columns].map((column) => {
    const counts = new Map<string, Filter["values"][number]>();
    for (const row of rows) {
      for (const value of valuesOf(row, column)) {
        const { rows = 0, wrong = 0 } = counts.get(value) ?? {};
        counts.set(value, { value, rows: rows + 1, wrong: wrong + Number(isWrong(row)) });
      }
      if (counts.size > MAX_FILTER_VALUES) return { column, values: [] };
    }
    const values = [...counts.values()].sort((a, b) => b.wrong / b.rows - a.wrong / a.rows);
    return { column, values };
  });
  return filters
    .filter(({ values }) => values.length > 1 && values.some(({ rows }) => rows > 1))
    .sort((a, b) => a.values.length - b.values.length)
    .slice(0, MAX_FILTERS);
}

/** The script shows the rows that have every chosen tag. "1:4" is value 4 of filter 1. */
function tagsOf(row: Row, filters: Filter[]): string {
  const tags = filters.flatMap(({ column, values }, f) =>
    [...valuesOf(row, column)].map(
      (own) => `${f}:${values.findIndex(({ value }) => value === own)}`,
    ),
  );
  return [...tags, ...(isWrong(row) ? ["wrong"] : [])].join(" ");
}

function filterMenu({ column, values }: Filter, f: number): Html {
  const options = values.map(({ value, rows, wrong }, v) => {
    const text = MISTAKES.value(shorten(value, LONGEST_NAME), wrong, rows);
    return html`<option value="${f}:${v}">${text}</option>`;
  });
  return html`<label>${verbatim(shorten(column, LONGEST_NAME))}
    <select autocomplete="off"><option value="">${MISTAKES.anyValue}</option>${options}</select>
  </label>`;
}

/** An option's value lists the table's rows in that order. */
function orderMenu(rows: Row[], models: string[]): Content {
  const option = (name: string, key: (row: Row) => number) => {
    const keys = rows.map(key);
    const order = [...rows.keys()].sort((a, b) => keys[a] - keys[b]);
    return html`<option value="${order.join(" ")}">${name}</option>`;
  };
  const byScore = models.map((name, m) => {
    const model = models.length > 1 ? shorten(name, LONGEST_NAME) : undefined;
    const scores = ({ texts }: Row) => texts.map((text) => text.scores[m]);
    return [
      option(MISTAKES.lowest(model), (row) => Math.min(...scores(row))),
      option(MISTAKES.highest(model), (row) => -Math.max(...scores(row))),
    ];
  });
  return html`<label>${MISTAKES.order} <select class="order" autocomplete="off">
    ${option(MISTAKES.worstFirst, (row) => row.worst)}${option(MISTAKES.asInData, (row) => row.index)}${byScore}
  </select></label>`;
}

/** One line for each text. Twins and their decoy share a rank. */
function savedRows({ texts }: Row, place: number, models: string[]): CsvRow[] {
  return texts.map((text) => ({
    rank: place + 1,
    id: text.id,
    role: text.role,
    ...Object.fromEntries(models.map((name, m) => [`score.${name}`, text.scores[m]])),
    text: shownTurns(text).flatMap(turnLines).join("\n"),
  }));
}
