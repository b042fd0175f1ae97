import { createRequire } from "node:module";
import yargs, { type Arguments, type Argv } from "yargs";
import { InputError, suggestion } from "../errors.js";
import { flagOf } from "../options.js";
import { COMMANDS, type Command } from "./commands.js";
import { expandPaths } from "./files/paths.js";
import type { Args } from "./options/args.js";
import { type Flag, READING } from "./options/flags.js";

declare module "yargs" {
  // yargs has this method, and its published types lack it.
  interface Argv {
    usageConfiguration(settings: { "hide-types": boolean }): this;
  }
}

/** Nothing is coerced or guessed. An unknown flag comes out as it was typed, among the operands. */
const PARSER = {
  "camel-case-expansion": false,
  "dot-notation": false,
  "greedy-arrays": false,
  "parse-numbers": false,
  "parse-positional-numbers": false,
  "populate--": true,
  "short-option-groups": false,
  "unknown-options-as-args": true,
};

const MESSAGES = {
  "Not enough arguments following: %s":
    "--%s needs a value. Join one that starts with a dash to it with =.",
  "Argument unexpected for: %s": "--%s takes no value.",
};

const HELP_WIDTH = 100;

/** The command to run, or the text to print for `--help` and `--version`. */
export async function parse(words: string[]): Promise<{ command: Command; args: Args } | string> {
  const typed = words[0] === "help" ? [...words.slice(1), "--help"] : words;
  // When yargs picks the command, it also lays out the command's help on every run, which is slow.
  const first = typed.find((word) => word !== "--help" && word !== "-h");
  const command = COMMANDS.find(({ name }) => name === first);
  const parser = yargs(typed)
    .scriptName("residprobe")
    .detectLocale(false)
    .updateStrings(MESSAGES)
    .parserConfiguration(PARSER)
    .usageConfiguration({ "hide-types": true })
    .wrap(Math.min(HELP_WIDTH, process.stdout.columns || HELP_WIDTH))
    // yargs's own help would also answer the prompt "help".
    .help(false)
    .version(false)
    .option("help", { alias: "h", type: "boolean", describe: "Show the options" })
    .fail((message) => {
      throw usageError(command, message.replace(/^--(\w) /, "-$1 "));
    });
  if (!command) return answerWithoutCommand(parser);
  const argv = await declare(parser, command).parse();
  return argv.help ? parser.getHelp() : { command, args: readArgs(command, argv) };
}

async function answerWithoutCommand(parser: Argv): Promise<string> {
  for (const { name, summary } of COMMANDS) parser.command(name, summary);
  const argv = await parser
    .usage("$0 COMMAND [options]\n\nProbe every layer of a language model, and give a verdict.")
    .example("$0 study", "Study the bundled example")
    .example("$0 study pairs.csv", "Study your own prompts")
    .example("$0 study --help", "See a command's options")
    .option("version", { type: "boolean", describe: "Show the version" })
    .parse();
  if (argv.version) return createRequire(import.meta.url)("#package.json").version;
  if (argv._.length === 0) return parser.getHelp();
  const typed = String(argv._[0]);
  const names = COMMANDS.map(({ name }) => name);
  throw new InputError(
    `"${typed}" is not a command.${suggestion(typed, names)} Start with one of ${names.join(", ")}.`,
  );
}

function declare(parser: Argv, { name, operands, summary, examples, flags }: Command): Argv {
  parser.usage(`$0 ${name} ${operands.join(" ")} [options]\n\n${summary}.`);
  for (const example of examples) parser.example(`$0 ${name} ${example}`, "");
  for (const [key, flag] of Object.entries(flags)) {
    const { isSwitch, repeats: array, describe, group = "Options:", alias, hidden } = flag;
    // One value at a time for a list, and none for a switch, so that neither swallows an operand.
    const kind = isSwitch ? ({ type: "boolean", nargs: 0 } as const) : { string: true, nargs: 1 };
    parser.option(flagOf(key).slice(2), { ...kind, array, describe, group, alias, hidden });
  }
  return parser;
}

function usageError(command: Command | undefined, message: string): InputError {
  return new InputError(`${message}\nSee: residprobe ${command ? `${command.name} ` : ""}--help`);
}

function readArgs(command: Command, argv: Arguments): Args {
  const words = argv._.slice(1).map(String);
  const unknown = words.find((word) => /^-(?![\d.]+$)./.test(word));
  if (unknown) throw usageError(command, describeUnknown(command, unknown));

  const args: Args = { operands: [...words, ...((argv["--"] ?? []) as string[])] };
  checkOperands(command, args.operands);
  for (const [key, flag] of Object.entries(command.flags)) {
    const typed = argv[flagOf(key).slice(2)];
    if (typed !== undefined) args[key] = readFlag(command, key, flag, [typed].flat());
  }
  return expandPaths(args);
}

function readFlag(command: Command, key: string, flag: Flag, typed: unknown[]): unknown {
  const { isSwitch, repeats, read = (text: string) => text } = flag;
  if (isSwitch) return typed.at(-1);
  if (typed.includes(false))
    throw usageError(command, `${flagOf(key)} takes a value, and no --no-.`);
  if (repeats) return typed.map(String).flatMap(read);
  if (typed.length > 1)
    throw usageError(command, `${command.name} takes ${flagOf(key)} only once.`);
  return read(String(typed[0]));
}

function describeUnknown({ name, flags, fixedReading }: Command, word: string): string {
  const [typed] = word.split("=");
  if (/\s/.test(typed)) return "Put -- before a text that starts with a dash.";
  const [, prefix, key] = /^(--no-|--?)(.*)/.exec(typed) as RegExpExecArray;
  if (fixedReading && Object.hasOwn(READING, key))
    return `${name} takes no ${typed}: ${fixedReading}`;
  const known = Object.keys(flags).map((each) => flagOf(each).slice(2));
  const hint = key.length > 1 ? suggestion(key, known) : "";
  return `${name} has no option ${typed}.${hint.replace('"', prefix === "-" ? '"--' : `"${prefix}`)}`;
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
