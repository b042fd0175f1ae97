import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { InputError, invalid, suggestion } from "../errors.js";
import { expandHome } from "../formats/home-path.js";
import { aliases } from "./aliases.js";
import { knownModels, type Listing } from "./manifest.js";
import { GGUF_ADVICE } from "./model-files.js";

const REPOSITORY = /^(?!.*(?:--|\.\.))\w[\w.-]{0,95}\/\w[\w.-]{0,95}$/;
const REVISION = /^(?!.*\.\.)\w[\w.+/-]{0,63}$/;

export interface HubModel {
  /** The short name if there is one, and otherwise the hub id. */
  name: string;
  repository: string;
  revision: string;
  /** The manifest's entry, for a model that has a short name. */
  pinned?: Listing;
}

/** Decides whether a name is a folder or a model on the hub, without asking the hub. */
export async function parseModelName(name: string): Promise<HubModel | { folder: string }> {
  if (typeof name !== "string" || name === "") throw invalid("model", "a name or a folder", name);
  const known = knownModels();
  const listing = known.get(name.toLowerCase());
  if (listing) {
    if (!existsSync(join(name, "config.json"))) return parseHubName(name, known);
    throw new InputError(
      `"${name}" is both a known model and a model folder here. ` +
        `Pass ./${name} for the folder, or ${listing.repository} for the known model.`,
    );
  }

  const path = resolve(expandHome(name));
  const stats = await stat(path).catch(() => undefined);
  if (aliases().has(name.toLowerCase()) && !existsSync(join(path, "config.json"))) {
    return parseHubName(name, known);
  }
  if (stats?.isDirectory()) return { folder: path };
  if (/\.gguf$/i.test(name)) throw new InputError(`${name} is a GGUF file. ${GGUF_ADVICE}`);
  if (stats) {
    throw new InputError(
      `${name} is a file, but a model is a folder with config.json, tokenizer.json and ` +
        `model.safetensors. If they are beside it, pass ${dirname(path)}`,
    );
  }
  return parseHubName(name, known);
}

/** A short name, an alias or a hub id, each with an optional `@revision`. */
export function parseHubName(name: string, known = knownModels()): HubModel {
  const [, typed, revision] = /^([^@]*)(?:@(.*))?$/s.exec(name) as RegExpExecArray;
  const id = aliases().get(typed.toLowerCase()) ?? typed;
  const match = [...known].find(([shortName, { repository }]) =>
    [shortName, repository.toLowerCase()].includes(id.toLowerCase()),
  );
  if (match && (revision === undefined || revision === match[1].commit)) {
    const [shortName, pinned] = match;
    return { name: shortName, repository: pinned.repository, revision: pinned.commit, pinned };
  }

  const repository = match?.[1].repository ?? id;
  if (!REPOSITORY.test(repository)) {
    const names = [...known.keys()];
    const hint = suggestion(id, [...names, ...aliases().keys()]);
    throw new InputError(
      `There is no model or folder named ${JSON.stringify(name)}.${hint} ` +
        `Pass a folder, a hub id as owner/name, or one of: ${names.join(", ")}.`,
    );
  }
  if (revision === undefined) return { name: repository, repository, revision: "main" };
  if (!REVISION.test(revision)) {
    throw invalid(`the revision of ${typed}`, "a branch, a tag or a commit after the @", revision);
  }
  return { name: `${repository}@${revision}`, repository, revision };
}
