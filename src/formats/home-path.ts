import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, isAbsolute, relative, resolve, sep } from "node:path";

/** Windows shells hand a leading ~ to the program unexpanded. */
export function expandHome(path: string): string {
  return path.replace(/^~(?=[\\/])/, homedir);
}

/**
 * A spelling of `path` that names neither the user nor their home folder, for a file that may be
 * posted. It leads to the same place, unless only the last name can be kept. A hub id is no path.
 */
export function anonymousPath(path: string): string {
  const hasFolders = isAbsolute(path) || (basename(path) !== path && existsSync(expandHome(path)));
  if (!hasFolders) return path;
  const full = resolve(expandHome(path));
  const spellings = [
    isAbsolute(path) ? undefined : path,
    spellFrom(homedir(), "~", full),
    full,
    spellFrom(process.cwd(), ".", full),
    `./${basename(full)}`,
  ];
  return spellings.find((spelling) => spelling !== undefined && !namesUser(spelling)) ?? ".";
}

function spellFrom(folder: string, symbol: string, path: string): string | undefined {
  const rest = relative(folder, path);
  const names = rest.split(sep);
  return names[0] === ".." || isAbsolute(rest) ? undefined : [symbol, ...names].join("/");
}

/** Also true of a second home, such as Windows's under WSL or one spelled with a short name. */
function namesUser(path: string): boolean {
  const { USER, USERNAME } = process.env;
  const own = [basename(homedir()), USER, USERNAME].map((name) => name?.toLowerCase());
  const names = path.toLowerCase().split(/[\\/]/).filter(Boolean);
  const isInAHome = names.slice(0, -2).some((name) => name === "users" || name === "home");
  return isInAHome || names.some((name) => own.includes(name));
}
