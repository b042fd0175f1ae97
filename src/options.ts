// Each set of options has one schema, which checks both a command's flags and a library call.
import { z } from "zod";
import { InputError, invalid, suggestion } from "./errors.js";

/** What a schema accepts, in the words of a complaint: "Expected ... for threads". */
const expectations = z.registry<{ expected: string; choices?: readonly string[] }>();

/** Gives a schema the words that a complaint uses for it. `choices` are offered for a near miss. */
export function expecting<Schema extends z.ZodType>(
  expected: string,
  schema: Schema,
  choices?: readonly string[],
): Schema {
  expectations.add(schema, { expected, choices });
  return schema;
}

export const FLAG = expecting("true or false", z.boolean());
export const TEXT = expecting("a string", z.string());
export const COUNT = expecting("a whole number from 1 up", z.int().min(1));
export const INDEX = expecting("a whole number from 0 up", z.int().min(0));
export const PATH = expecting("a path", z.string().min(1));

export function oneOf<const Choices extends readonly string[]>(choices: Choices) {
  return expecting(`one of ${choices.join(", ")}`, z.enum(choices), choices);
}

export function callback<Callback>(): z.ZodType<Callback, Callback> {
  return expecting(
    "a function",
    z.custom<Callback>((value) => typeof value === "function"),
  );
}

/** Checks one argument or one object of options, and returns it with its defaults filled in. */
export function parse<Schema extends z.ZodType>(
  schema: Schema,
  given: unknown,
  name: string,
): z.output<Schema> {
  const { data, error } = schema.safeParse(given);
  if (error) throw complaint(schema, given, error.issues, name);
  return data;
}

/** As `parse`, for a function's last argument, which may be left out. */
export function parseOptions<Schema extends z.ZodObject>(
  schema: Schema,
  given: unknown,
): z.output<Schema> {
  return parse(schema, given === undefined ? {} : given, "");
}

/** Walks down to the value that an issue is about, and names the deepest part that has words. */
function complaint(root: z.ZodType, given: unknown, issues: z.core.$ZodIssue[], name: string) {
  // A misspelled key is the likely cause of a missing one.
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
  let place = { schema: withoutWrappers(root), value: given, name };
  for (const key of issue.path) {
    const { schema, value } = place;
    const part = schema instanceof z.ZodObject ? schema.shape[String(key)] : undefined;
    const inner = schema instanceof z.ZodArray ? schema.element : part;
    if (!inner) break;
    place = {
      schema: withoutWrappers(inner),
      value: (value as Record<PropertyKey, unknown>)[key],
      name: part ? pathTo(place.name, String(key)) : place.name,
    };
  }
  if (issue.code === "unrecognized_keys" && place.schema instanceof z.ZodObject) {
    const known = Object.keys(place.schema.shape);
    const hint = suggestion(issue.keys[0], known) || ` The options are ${known.join(", ")}.`;
    return new InputError(`There is no option "${pathTo(place.name, issue.keys[0])}".${hint}`);
  }
  const { expected = "an object", choices = [] } = expectations.get(place.schema) ?? {};
  const { message } = invalid(place.name || "the options", expected, place.value);
  const hint = typeof place.value === "string" ? suggestion(place.value, choices) : "";
  return new InputError(message + hint);
}

function pathTo(parent: string, key: string): string {
  return parent ? `${parent}.${key}` : key;
}

/** The schema inside `optional`, `default` and `readonly`, or the outermost that has words. */
function withoutWrappers(schema: z.ZodType): z.ZodType {
  const { innerType } = schema.def as { innerType?: z.ZodType };
  return innerType && !expectations.has(schema) ? withoutWrappers(innerType) : schema;
}
