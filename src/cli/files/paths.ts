import { existsSync } from "node:fs";
import { anonymousPath, expandHome } from "../../formats/home-path.js";
import { shellWord } from "../../wording/format.js";

/** The arguments that can name something a command reads. */
const SOURCES = [
  "operands",
  "with",
  "negatives",
  "model",
  "residuals",
  "steer",
  "sources",
  "templates",
] as const;

export type PathArgs = { out?: string } & {
  [Key in (typeof SOURCES)[number]]?: string | readonly string[];
};

/** The files and folders that a command was told to read. */
export function inputPaths(args: PathArgs): string[] {
  return SOURCES.flatMap((key) => args[key] ?? []).filter((path) => existsSync(path));
}

/** Reads a leading ~ as the home folder, in any shell. A word that names no file is unchanged. */
export function expandPaths<Args extends PathArgs>(args: Args): Args {
  const expand = (word: string) => (existsSync(expandHome(word)) ? expandHome(word) : word);
  const expanded: PathArgs = {};
  for (const key of SOURCES) {
    const given = args[key];
    if (given) expanded[key] = typeof given === "string" ? expand(given) : given.map(expand);
  }
  if (args.out) expanded.out = expandHome(args.out);
  return { ...args, ...expanded };
}

/** The command as it was typed, with paths that do not give away the user. */
export function commandLine(words: readonly string[], args: PathArgs): string {
  const paths = [...inputPaths(args), args.out];
  const shown = words.map((word) => {
    const flag = /^--?[\w-]+=/.exec(word)?.[0] ?? "";
    const value = word.slice(flag.length);
    return shellWord(paths.includes(expandHome(value)) ? flag + anonymousPath(value) : word);
  });
  return ["residprobe", ...shown].join(" ");
}
