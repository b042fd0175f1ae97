import { blocks, definitions, paragraph } from "../report/terminal/layout.js";
import type { Command } from "./command.js";

// Loading yargs and letting it lay out the help would take longer than starting Node does.

export function overview(commands: readonly Command[]): string {
  return blocks(
    "residprobe COMMAND [options]",
    "Probe every layer of a language model, with controls and a verdict.",
    section(
      "Commands:",
      commands.map(({ name, summary }) => [name, summary]),
    ),
    section("Examples:", [
      ["residprobe study", "Study the bundled example"],
      ["residprobe study pairs.csv", "Study your own prompts"],
      ["residprobe study --help", "See a command's options"],
      ["residprobe --version", "Show the version"],
    ]),
  );
}

export function commandHelp({ name, operands, summary, examples, options }: Command): string {
  const groups = new Map<string, Entry[]>();
  for (const [key, option] of Object.entries(options)) {
    const { group = "Options:", alias, type, describe = "", hidden } = option;
    if (hidden) continue;
    const flag = `${alias ? `-${alias}, ` : ""}--${key}${type === "string" ? " X" : ""}`;
    groups.set(group, [...(groups.get(group) ?? []), [flag, describe]]);
  }
  return blocks(
    `residprobe ${name} ${operands.join(" ")} [options]`,
    paragraph(`${summary}.`),
    ...[...groups].map(([title, entries]) => section(title, entries)),
    ["Examples:", ...examples.map((example) => `  residprobe ${name} ${example}`)].join("\n"),
  );
}

type Entry = [term: string, text: string];

function section(title: string, entries: readonly Entry[]): string {
  return `${title}\n${definitions(entries.map(([term, text]) => [`  ${term}`, text]))}`;
}
