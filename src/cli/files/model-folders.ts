import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { resultFolder } from "../../cache/folders.js";
import { nearestExisting } from "../../formats/writable.js";
import { lmStudioFolder } from "../../hub/lm-studio.js";
import { ollamaFolders } from "../../hub/ollama.js";
import { modelsFolder } from "../../hub/store.js";

/** A repository's folder in the cache of Python's huggingface_hub, wherever that is. */
const PYTHON_CACHE = /[\\/]models--[^\\/]+[\\/](blobs|refs|snapshots)[\\/]/;

/**
 * One spelling for each place, whether or not it exists, with a separator at its end.
 * The system's own spelling settles links, letter case and Windows's short names.
 */
export function canonical(path: string): string {
  const nearest = nearestExisting(path);
  try {
    return join(realpathSync.native(nearest), relative(nearest, resolve(path)), sep);
  } catch {
    // A pipe, such as /dev/stdin, has no real path.
    return join(resolve(path), sep);
  }
}

/** Whether `path` lies among downloaded models or stored results, which other commands delete. */
export function isInCache(path: string): boolean {
  const place = canonical(path);
  const caches = [modelsFolder(), resultFolder()];
  return PYTHON_CACHE.test(place) || caches.some((cache) => place.startsWith(canonical(cache)));
}

/** The other program, if any, among whose models `path` lies. */
export function programOwning(path: string): string | undefined {
  const isIn = (folder: string) => canonical(path).startsWith(canonical(folder));
  if (ollamaFolders().some(isIn)) return "Ollama";
  return isIn(lmStudioFolder()) ? "LM Studio" : undefined;
}

/**
 * Whether `path` is a file of any model's folder, since a probe can name a model that the command
 * does not. The files of a model among `inputs` may also be links to it.
 */
export function isModelFile(path: string, inputs: readonly string[]): boolean {
  if (!existsSync(path) || !statSync(path).isFile()) return false;
  const place = canonical(path);
  if ([resolve(path), place].some((file) => isModelFolder(dirname(file)))) return true;
  return inputs
    .filter(isModelFolder)
    .some((folder) => readdirSync(folder).some((name) => canonical(join(folder, name)) === place));
}

function isModelFolder(folder: string): boolean {
  const has = (name: string) => existsSync(join(folder, name));
  const marks = ["tokenizer.json", "model.safetensors", "model.safetensors.index.json"];
  return has("config.json") && marks.some(has);
}
