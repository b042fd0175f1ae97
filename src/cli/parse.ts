import { createRequire } from "node:module";
import yargs, { type Argv } from "yargs";
import { InputError, suggestion } from "../errors.js";
import type { Args, Command, OptionSet } from "./command.js";

const PARSER = {
  "camel-case-expansion": false,
  "dot-notation": false,
  "greedy-arrays": false,
  "parse-numbers": false,
  "parse-positional-numbers": false,
  "short-option-groups": false,
};

interface Invocation {
  command: Command;
  args: Args<OptionSet>;
}

/** The command to run, or the text to print for `--help` and `--version`. */
export async function parse(
  commands: readonly Command[],
  words: readonly string[],
): Promise<Invocation | string> {
  const { version } = createRequire(import.meta.url)("../../package.json");
  if (words[0] === "--version") return version;
  const parser = yargs()
    .scriptName("residprobe")
    .detectLocale(false)
    .parserConfiguration(PARSER)
    .version(version)
    .alias("help", "h")
    .wrap(Math.min(100, (process.stdout.columns || 100) - 1))
    .strictOptions();

  const command = commands.find(({ name }) => name === words[0]);
  if (!command) return overview(parser, commands, words);

  declare(parser, command).fail((message) => {
    throw usageError(command, explain(command, message, words));
  });
  let text = "";
  const { _, ...options } = parser.parseSync(words.slice(1), {}, (_error, _args, output) => {
    text = output;
  });
  if (text) return text;
  const args = { ...options, operands: _.map(String) };
  checkOptions(command, args);
  checkOperands(command, args.operands);
  return { command, args };
}

async function overview(parser: Argv, commands: readonly Command[], words: readonly string[]) {
  const [first = "--help", second] = words;
  const names = commands.map(({ name }) => name);
  if (first === "help" && second) return parse(commands, [second, "--help"]);
  if (!["help", "--help", "-h"].includes(first)) {
    throw new InputError(
      `"${first}" is not a command.${suggestion(first, names)} ` +
        `Start with one of ${names.join(", ")}.`,
    );
  }
  for (const { name, summary } of commands) parser.command(name, summary);
  return parser
    .usage("$0 COMMAND [options]\n\nProbe every layer of a language model, with controls.")
    .example("$0 study", "Study the bundled example")
    .example("$0 study pairs.csv", "Study your own prompts")
    .example("$0 study --help", "See a command's options")
    .getHelp();
}

function declare(parser: Argv, { name, operands, summary, examples, options }: Command): Argv {
  parser.usage(`$0 ${name} ${operands.join(" ")} [options]\n\n${summary}`);
  for (const example of examples) parser.example(`$0 ${name} ${example}`, "");
  for (const [key, option] of Object.entries(options)) {
    // One value at a time for a list, and none for a switch, so that neither swallows an operand.
    parser.option(key, { ...option, nargs: option.type === "boolean" ? 0 : 1 });
  }
  return parser;
}

function usageError({ name }: Command, message: string): InputError {
  return new InputError(`${message}\nSee: residprobe ${name} --help`);
}

/** Rewords what yargs found wrong. */
function explain(command: Command, message: string, words: readonly string[]): string {
  const { name, options, refused = {} } = command;
  const [, problem, key = ""] = /^(.*?): ([^,]*)/.exec(message) ?? [];
  const typed = [`--no-${key}`, `-${key}`].find((word) => words.includes(word)) ?? `--${key}`;
  if (problem === "Not enough arguments following") {
    return `${typed} needs a value. Join one that starts with a dash to it: ${typed}=VALUE`;
  }
  if (problem === "Argument unexpected for") return `${typed} takes no value.`;
  if (!problem?.startsWith("Unknown argument")) return message;
  if (Object.hasOwn(refused, key)) return `${name} takes no ${typed}: ${refused[key]}`;
  if (/\s/.test(key)) return "Put -- before a text that starts with a dash.";
  const prefix = typed.startsWith("--no-") ? "--no-" : "--";
  const hint = key.length > 1 ? suggestion(key, Object.keys(options)) : "";
  return `${name} has no option ${typed}.${hint.replace('"', `"${prefix}`)}`;
}

function checkOptions(command: Command, args: Record<string, unknown>): void {
  for (const [key, { type, array }] of Object.entries(command.options)) {
    const values = [args[key]].flat();
    if (values.length > 1 && !array) {
      throw usageError(command, `${command.name} takes --${key} only once.`);
    }
    if (type === "string" && values.includes(false)) {
      throw usageError(command, `There is no --no-${key}: --${key} takes a value.`);
    }
  }
}

function checkOperands(command: Command, given: readonly string[]): void {
  const { name, operands } = command;
  const missing = operands[given.length];
  if (missing && !missing.startsWith("[")) throw usageError(command, `${name} needs ${missing}.`);
  if (given.length <= operands.length || operands.at(-1)?.endsWith("...")) return;
  throw usageError(
    command,
    `${name} takes ${operands.join(" ")}, so "${given[operands.length]}" is one too many. ` +
      "Put quotes around a text or a path with spaces, and repeat an option for each value.",
  );
}
