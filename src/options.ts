// Each set of options has one schema, which checks both a command's flags and a library call.
import { z } from "zod";
import { InputError, invalid, suggestion } from "./errors.js";

/** What a schema accepts, as an error message puts it: "Expected ... for threads". */
const expectations = z.registry<{ expected: string; choices?: readonly string[] }>();

/** Gives a schema its description for error messages. `choices` are suggested for a typo. */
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

/** One value or a list of them, as a flag that may be repeated. It comes out as a list. */
export function oneOrMore<Schema extends z.ZodType>(schema: Schema) {
  return z
    .custom<z.input<Schema> | readonly z.input<Schema>[]>()
    .transform((given) => [given].flat() as z.input<Schema>[])
    .pipe(expecting("at least one value", z.array(schema).min(1)));
}

/** Checks one argument, and returns it with its defaults filled in. */
export function parse<Schema extends z.ZodType>(
  schema: Schema,
  given: unknown,
  name: string,
): z.output<Schema> {
  return parseNamed(schema, given, (keys) => [name, ...keys].join("."));
}

/** As `parse`, for an object of options, which may be left out. */
export function parseOptions<Schema extends z.ZodObject>(
  schema: Schema,
  given: unknown,
  nameOf: Namer = (keys) => keys.join(".") || "the options",
): z.output<Schema> {
  return parseNamed(schema, given === undefined ? {} : given, nameOf);
}

/** For a function that takes no options. One that deletes files must not ignore a `dryRun`. */
export function refuseOptions(call: string, options: unknown): void {
  parse(expecting("no options", z.undefined()), options, call);
}

/** What an error message calls the value at these keys. */
type Namer = (keys: string[]) => string;

function parseNamed<Schema extends z.ZodType>(schema: Schema, given: unknown, nameOf: Namer) {
  // A schema runs only a few times, so compiling it would cost more than it saves.
  const { data, error } = schema.safeParse(given, { reportInput: true, jitless: true });
  if (!error) return data;
  // A misspelled key is the likely cause of a missing one.
  const issue = error.issues.find(({ code }) => code === "unrecognized_keys") ?? error.issues[0];
  const { part, keys } = locate(schema, issue.path);
  if (issue.code === "unrecognized_keys" && part instanceof z.ZodObject) {
    const [unknown] = issue.keys;
    const known = Object.keys(part.shape);
    const hint = suggestion(unknown, known) || ` The options are ${known.join(", ")}.`;
    throw new InputError(`There is no option "${nameOf([...keys, unknown])}".${hint}`);
  }
  const { expected = "an object", choices = [] } = expectations.get(part) ?? {};
  const hint = typeof issue.input === "string" ? suggestion(issue.input, choices) : "";
  throw new InputError(invalid(nameOf(keys), expected, issue.input).message + hint);
}

/** The part of a schema that lies at `path`, and the objects' keys on the way to it. */
function locate(schema: z.ZodType, path: PropertyKey[]): { part: z.ZodType; keys: string[] } {
  let part = withoutWrappers(schema);
  const keys: string[] = [];
  for (const key of path.map(String)) {
    if (part instanceof z.ZodArray) part = withoutWrappers(part.element as z.ZodType);
    else if (part instanceof z.ZodObject) {
      part = withoutWrappers(part.shape[key]);
      keys.push(key);
    }
  }
  return { part, keys };
}

/** The schema inside `optional`, `default` and the like, unless an outer one has a description. */
function withoutWrappers(schema: z.ZodType): z.ZodType {
  const { innerType, out } = schema.def as { innerType?: z.ZodType; out?: z.ZodType };
  const inner = innerType ?? out;
  return inner && !expectations.has(schema) ? withoutWrappers(inner) : schema;
}

/** The value of an option that has two names. */
export function eitherName<Value>(options: Record<string, Value | undefined>): Value | undefined {
  const given = Object.keys(options).filter((name) => options[name] !== undefined);
  if (given.length > 1) throw new InputError(`${given.join(" and ")} are one option. Give one.`);
  return options[given[0]];
}

/** An option's name on the command line: `maxMemory` is `--max-memory`. */
export function flagOf(key: string): string {
  return `--${key.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`)}`;
}
