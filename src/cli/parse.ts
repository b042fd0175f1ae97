import { createRequire } from "node:module";
import { InputError, suggestion } from "../errors.js";
import type { Args, Command, OptionSet } from "./command.js";
import { commandHelp, overview } from "./help.js";

const HELP = ["--help", "-h"];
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
  [name = "help", ...words]: readonly string[],
): Promise<Invocation | string> {
  if (name === "--version") return createRequire(import.meta.url)("../../package.json").version;
  if (name === "help" || HELP.includes(name)) {
    return words.length > 0 ? commandHelp(findCommand(commands, words[0])) : overview(commands);
  }
  const command = findCommand(commands, name);
  const flags = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
  if (flags.some((word) => HELP.includes(word))) return commandHelp(command);

  const args = await parseArgs(command, words);
  checkOptions(command, args);
  checkOperands(command, args.operands);
  const { expandPaths } = await import("./paths.js");
  return { command, args: expandPaths(args) };
}

function findCommand(commands: readonly Command[], typed: string): Command {
  const command = commands.find(({ name }) => name === typed);
  if (command) return command;
  const names = commands.map(({ name }) => name);
  throw new InputError(
    `"${typed}" is not a command.${suggestion(typed, names)} Start with one of ${names.join(", ")}.`,
  );
}

async function parseArgs(command: Command, words: string[]): Promise<Args<OptionSet>> {
  const { default: yargs } = await import("yargs");
  const parser = yargs(words)
    .detectLocale(false)
    .parserConfiguration(PARSER)
    .help(false)
    .version(false)
    .strictOptions()
    .fail((message) => {
      throw usageError(command, explain(command, message, words));
    });
  for (const [key, option] of Object.entries(command.options)) {
    // One value at a time for a list, and none for a switch, so that neither swallows an operand.
    parser.option(key, { ...option, nargs: option.type === "boolean" ? 0 : 1 });
  }
  const { _, ...options } = parser.parseSync();
  return { ...options, operands: _.map(String) };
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
