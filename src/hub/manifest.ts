import { readFileSync } from "node:fs";

/** What a file must be. The hub gives a sha256 for large files and a git object id for the rest. */
export type ListedFile = { size: number; sha256: string } | { size: number; gitId: string };

/** The files of a repository at one commit. */
export interface Listing {
  repository: string;
  commit: string;
  files: Record<string, ListedFile>;
}

/** The models that have a short name, each pinned to a commit. */
export function knownModels(): Map<string, Listing> {
  const text = readFileSync(new URL("../../weights/manifest.json", import.meta.url), "utf8");
  return new Map(Object.entries<Listing>(JSON.parse(text).models));
}
