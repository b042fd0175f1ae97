// The models that Ollama has pulled, which are only ever read. As in its types/model/name.go,
// manifests/HOST/NAMESPACE/MODEL/TAG lists a model's layers, and blobs/sha256-DIGEST holds each.
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { z } from "zod";
import { InputError, suggestion } from "../errors.js";
import { expandHome } from "../formats/home-path.js";
import { readRecord } from "../formats/json.js";
import { fileBytes, filesUnder } from "./folders.js";
import {
  type FoundModel,
  type GgufFiles,
  gatherGgufFiles,
  type ResolveOptions,
} from "./model-files.js";

export const OLLAMA_PREFIX = "ollama:";
const DEFAULT_PLACE = ["registry.ollama.ai", "library"];
const DEFAULT_TAG = "latest";
/** Where the service that Ollama's installer sets up on Linux keeps its models. */
const SERVICE_FOLDER = "/usr/share/ollama/.ollama/models";
/** The most that is read of a manifest, a template or a system message. */
const MAX_TEXT_BYTES = 2 ** 20;

const LAYER = z.object({
  mediaType: z.string(),
  digest: z.string().regex(/^sha256[:-][0-9a-f]{64}$/i),
  size: z.number(),
});
const MANIFEST = z.object({ layers: z.array(LAYER).nullish() });

interface Layer {
  /** Such as "model", "template" or "adapter". */
  kind: string;
  path: string;
  sha256: string;
  size: number;
}

interface Pulled {
  /** With the prefix, and as short as it can be. */
  name: string;
  folder: string;
  manifest: string;
}

/** Ollama takes spaces and quotes off the variable's ends. */
export function ollamaFolders(): string[] {
  const chosen = process.env.OLLAMA_MODELS?.trim().replace(/^["']+|["']+$/g, "");
  if (chosen) return [resolve(expandHome(chosen))];
  const own = join(homedir(), ".ollama", "models");
  return process.platform === "linux" ? [own, SERVICE_FOLDER] : [own];
}

/** Those that have a GGUF file on this machine. A cloud model has none. */
export async function ollamaModels(): Promise<FoundModel[]> {
  const found = new Map<string, FoundModel>();
  for (const model of await pulledModels()) {
    const weights = (await readLayers(model))?.filter(({ kind }) => kind === "model") ?? [];
    const bytes = weights.reduce((sum, { size }) => sum + size, 0);
    if (weights.length > 0)
      found.getOrInsert(model.name, { name: model.name, path: weights[0].path, bytes });
  }
  return [...found.values()];
}

/** `typed` is as `ollama run` takes it, in any letter case. */
export async function findPulled(typed: string): Promise<Pulled | undefined> {
  const [, path, tag = DEFAULT_TAG] = /^(.*?)(?::([^:/]*))?$/s.exec(typed) as RegExpExecArray;
  const names = path.toLowerCase().split("/");
  const place = DEFAULT_PLACE.slice(0, Math.max(0, 3 - names.length));
  const wanted = shortName([...place, ...names, tag.toLowerCase()]);
  return (await pulledModels()).find(({ name }) => name.toLowerCase() === wanted);
}

export async function ollamaFiles(name: string, options: ResolveOptions): Promise<GgufFiles> {
  const typed = name.slice(OLLAMA_PREFIX.length);
  const model = await findPulled(typed);
  if (!model) throw await notPulled(name, typed);
  const damaged = (cause: string) =>
    new InputError(`${name} is damaged: ${cause}. Run "ollama rm ${typed}", and pull it again.`);
  const layers = await readLayers(model);
  if (!layers) throw damaged(`${model.manifest} is not a readable manifest`);
  const layersOf = (...kinds: string[]) => layers.filter(({ kind }) => kinds.includes(kind));
  if (layersOf("adapter").length > 0) {
    throw new InputError(
      `${name} has a LoRA adapter, which residprobe cannot apply. Merge it into the GGUF file ` +
        "with llama-export-lora, or pass the model that it was made from.",
    );
  }
  const parts = layersOf("model");
  if (parts.length === 0) {
    throw new InputError(`${name} has no GGUF file. It runs in the cloud, or in another format.`);
  }
  for (const { path, size } of parts) {
    const bytes = await fileBytes(path);
    if (bytes !== size) throw damaged(`${path} has ${bytes} of its ${size} bytes`);
  }

  const paths = parts.map(({ path }) => path);
  const files = await gatherGgufFiles(name, paths, options);
  const changed = files.weights.find(({ sha256 }, part) => sha256 !== parts[part].sha256);
  if (changed) throw damaged(`${changed.path} does not have the checksum in its name`);
  const template = await readText(layersOf("template", "prompt").at(-1));
  return { ...files, ollama: { template, system: await readText(layersOf("system").at(-1)) } };
}

async function pulledModels(): Promise<Pulled[]> {
  const models: Pulled[] = [];
  for (const folder of ollamaFolders()) {
    for (const path of await filesUnder(join(folder, "manifests"), 4)) {
      const names = path.split("/");
      if (names.length < 4) continue;
      models.push({ name: shortName(names), folder, manifest: join(folder, "manifests", path) });
    }
  }
  return models;
}

/** From the host, namespace, model and tag, without those that are the defaults. */
function shortName(names: string[]): string {
  const own = DEFAULT_PLACE.findIndex((usual, at) => usual !== names[at]);
  const path = names.slice(own < 0 ? DEFAULT_PLACE.length : own, -1).join("/");
  const tag = names.at(-1);
  return OLLAMA_PREFIX + (tag === DEFAULT_TAG ? path : `${path}:${tag}`);
}

/** Undefined if the manifest is damaged. */
async function readLayers({ folder, manifest }: Pulled): Promise<Layer[] | undefined> {
  if ((await fileBytes(manifest)) > MAX_TEXT_BYTES) return undefined;
  const { data } = MANIFEST.safeParse(await readRecord(manifest));
  if (!data) return undefined;
  return (data.layers ?? []).map(({ mediaType, digest, size }) => ({
    kind: mediaType.replace("application/vnd.ollama.image.", ""),
    path: join(folder, "blobs", digest.replace(":", "-")),
    sha256: digest.slice(-64).toLowerCase(),
    size,
  }));
}

async function readText(layer: Layer | undefined): Promise<string | undefined> {
  const bytes = layer ? await fileBytes(layer.path) : 0;
  if (!layer || bytes === 0 || bytes > MAX_TEXT_BYTES) return undefined;
  return readFile(layer.path, "utf8").catch(() => undefined);
}

async function notPulled(name: string, typed: string): Promise<InputError> {
  const names = (await ollamaModels()).map((model) => model.name);
  const fault = `Found no ${name} in ${ollamaFolders().join(" or ")}.`;
  if (names.length === 0) {
    return new InputError(
      `${fault} Run "ollama pull ${typed || "NAME"}". If Ollama keeps its models elsewhere, set ` +
        "OLLAMA_MODELS to that folder, and check that you may read it.",
    );
  }
  return new InputError(
    `${fault}${suggestion(name, names)} Run "ollama pull ${typed || "NAME"}", or pass one of: ` +
      `${names.join(", ")}.`,
  );
}
