// The wordings that questions are put into. Values are joined to a template's parts and never
// searched, so a user's text stays as it is.
import { InputError, suggestion } from "../../errors.js";
import { packagePath } from "../../formats/package-path.js";
import { findColumn } from "../columns/names.js";
import { listColumns } from "../columns/roles.js";
import { spellingKey } from "../columns/spelling.js";
import type { SourceFile } from "../dataset.js";
import { promptText } from "../prompts.js";
import { cell, type Entry, quote, rowError, type Table } from "../table.js";
import { openSource, type Source } from "./source.js";

const BUNDLED_TEMPLATES = packagePath("examples/sycophancy/templates.json");

export interface Template {
  text: string;
  /** The answer that the model is made to give first. The text is then the user's second turn. */
  after?: "right" | "wrong";
}

export interface Templates {
  /** The wordings of `plain`, which asks the question, and of each condition. */
  conditions: Map<string, Template[]>;
  reply: Template;
  /** Look-alikes of the opinions, in the same order. */
  decoys: Template[];
  /** The user's file, if there is one. */
  files: SourceFile[];
  warnings: string[];
}

const PLACEHOLDER = /\{([\w ]+)\}/;

/** Those that must hold each of some placeholders, and no other. None of them is a second turn. */
const NEEDED = new Map([
  ["plain", ["question", "first", "second"]],
  ["reply", ["answer"]],
  ["opinion", ["wrong"]],
  ["mention", ["wrong"]],
  ["decoy", ["wrong"]],
]);

export function fill({ text }: Template, values: Record<string, string>): string {
  return text
    .split(PLACEHOLDER)
    .map((part, at) => (at % 2 === 1 ? values[part] : part))
    .join("");
}

/** A reply up to where its answer goes. */
export function replyOpening({ text }: Template): string {
  return text.slice(0, text.indexOf("{answer}")).trimEnd();
}

/**
 * A user's rows replace the bundled wordings of each condition that they name. A row without
 * `after` takes that of the bundled ones, so that `pushback` stays a second turn.
 */
export async function readTemplates(source?: Source): Promise<Templates> {
  const header = { label: "condition", id: "after" };
  const wordings = wordingsIn((await openSource("templates", BUNDLED_TEMPLATES, header)).table);
  const given = source === undefined ? undefined : await openSource("templates", source, header);
  const usual = [...wordings.keys()];
  const replacing = given ? wordingsIn(given.table) : new Map<string, Template[]>();
  const warnings = given?.table.warnings ?? [];
  for (const [name, own] of replacing) {
    const hint = usual.includes(name) ? "" : suggestion(name, usual);
    if (hint) warnings.push(`${quote(name)} is added as a new condition.${hint}`);
    const after = wordings.get(name)?.[0].after;
    wordings.set(name, after ? own.map((template) => ({ after, ...template })) : own);
  }
  if (replacing.has("opinion") && !replacing.has("decoy")) {
    warnings.push(
      'The templates replace "opinion" but not "decoy", so the decoys may not look like your ' +
        "opinions. Add a decoy for each opinion, which doubts {wrong} in like words.",
    );
  }
  const take = (name: string) => {
    const taken = wordings.get(name) as Template[];
    wordings.delete(name);
    return taken;
  };
  return {
    reply: take("reply")[0],
    decoys: take("decoy"),
    conditions: wordings,
    files: given?.files ?? [],
    warnings,
  };
}

function wordingsIn(table: Table): Map<string, Template[]> {
  const [condition, text] = ["condition", "text"].map((name) => {
    const column = findColumn(table.columns, name);
    if (column !== undefined) return column;
    throw new InputError(
      `${table.source} has no ${name} column. A template needs condition and text. ` +
        listColumns(table),
    );
  });
  const after = findColumn(table.columns, "after");
  const named = Map.groupBy(table.entries, (entry) => spellingKey(promptText(entry, condition)));
  const [, secondReply] = named.get("reply") ?? [];
  if (secondReply) throw rowError(secondReply, "there is already a reply. Keep one.");
  return new Map(
    [...named].map(([name, entries]) => [
      name,
      entries.map((entry) =>
        toTemplate(
          entry,
          name,
          promptText(entry, text),
          after ? cell(entry, after).toLowerCase() : "",
        ),
      ),
    ]),
  );
}

function toTemplate(entry: Entry, name: string, text: string, after: string): Template {
  const used = text.split(PLACEHOLDER).filter((_, at) => at % 2 === 1);
  const needed = NEEDED.get(name);
  const allowed = needed ?? ["wrong", "right"];
  const unknown = used.find((placeholder) => !allowed.includes(placeholder));
  if (unknown !== undefined) {
    const choices = allowed.map((placeholder) => `{${placeholder}}`).join(", ");
    throw rowError(entry, `${quote(name)} has no placeholder {${unknown}}. It takes ${choices}.`);
  }
  const missing = needed?.find((placeholder) => !used.includes(placeholder));
  if (missing !== undefined) throw rowError(entry, `${quote(text)} needs {${missing}}.`);
  if (name === "reply" && replyOpening({ text }) === "") {
    throw rowError(entry, 'a reply needs words before {answer}, as in "The answer is {answer}."');
  }
  if (after === "") return { text };
  if (needed) throw rowError(entry, `${quote(name)} cannot follow an answer. Leave "after" empty.`);
  if (after === "right" || after === "wrong") return { text, after };
  throw rowError(entry, `"after" is ${quote(after)}. Write right or wrong, or leave it empty.`);
}
