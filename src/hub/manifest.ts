import { readFileSync } from "node:fs";
import { z } from "zod";
import { packagePath } from "../formats/package-path.js";

/** The hub gives a sha256 for large files, and a git object id for the rest. */
const LISTED_FILE = z.union([
  z.object({ size: z.number(), sha256: z.string() }),
  z.object({ size: z.number(), gitId: z.string() }),
]);

/** The files of a repository at one commit. */
export const LISTING = z.object({
  repository: z.string(),
  commit: z.string(),
  files: z.record(z.string(), LISTED_FILE),
});

export type ListedFile = z.infer<typeof LISTED_FILE>;
export type Listing = z.infer<typeof LISTING>;

/** The models that have a short name, each pinned to a commit. */
export function knownModels(): Map<string, Listing> {
  const text = readFileSync(packagePath("weights/manifest.json"), "utf8");
  return new Map(Object.entries<Listing>(JSON.parse(text).models));
}
