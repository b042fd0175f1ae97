// Runs a Jinja template as Python does. The library's `strip` ignores its argument and counts other
// characters as whitespace, and its `selectattr` drops an item that lacks the attribute. So those
// parts of a parsed template are replaced.
import { formatFixedDate } from "./date.js";

/** What Python takes for whitespace. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: U+001C to U+001F are among them.
export const SPACE = /[\p{White_Space}\x1c-\x1f]/u;

/** A variable cannot override the library's `strftime_now`, but a `set` in the template can. */
const FIX_DATE = "{% set strftime_now = format_fixed_date %}\n";
const STRIP_METHODS = ["strip", "lstrip", "rstrip"];

/** The fields of the library's syntax tree that matter here. */
interface Node {
  type: string;
  value?: unknown;
  args?: Node[];
  callee?: Node;
  object?: Node;
  property?: Node;
  operand?: Node;
  filter?: Node;
}

export type Render = (variables: Record<string, unknown>) => string;

/** The template is parsed when it is first run. */
export async function openTemplate(source: string): Promise<Render> {
  const { Template } = await import("@huggingface/jinja");
  let template: InstanceType<typeof Template> | undefined;
  return (variables) => {
    if (!template) {
      template = new Template(FIX_DATE + source);
      mend(template.parsed);
    }
    return template.render({
      ...variables,
      format_fixed_date: formatFixedDate,
      python_strip: strip,
    });
  };
}

/** Python's `strip`, `lstrip` or `rstrip`. */
export function strip(method: string, text = "", characters?: string | null): string {
  const isStripped = (at: number): boolean =>
    characters?.includes(text[at]) ?? SPACE.test(text[at]);
  let [start, end] = [0, text.length];
  while (method !== "rstrip" && start < end && isStripped(start)) start++;
  while (method !== "lstrip" && start < end && isStripped(end - 1)) end--;
  return text.slice(start, end);
}

function mend(tree: unknown): void {
  if (typeof tree !== "object" || tree === null) return;
  for (const child of tree instanceof Map ? tree.values() : Object.values(tree)) mend(child);
  const node = tree as Node;
  const { type, callee, args = [], operand, filter } = node;
  const method = String(callee?.property?.value);
  if (type === "CallExpression" && STRIP_METHODS.includes(method)) {
    Object.assign(node, stripCall(method, [callee?.object as Node, ...args]));
  } else if (type === "FilterExpression" && filter?.value === "trim") {
    Object.assign(node, stripCall("strip", [operand as Node]));
  } else if (callee?.value === "selectattr" && args[1]?.value === "undefined") {
    callee.value = "rejectattr";
    args[1].value = "defined";
  }
}

function stripCall(method: string, args: Node[]): Node {
  return {
    type: "CallExpression",
    callee: { type: "Identifier", value: "python_strip" },
    args: [{ type: "StringLiteral", value: method }, ...args],
  };
}
