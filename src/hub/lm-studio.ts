// The models that LM Studio has downloaded, which are only ever read: OWNER/REPOSITORY/FILE.gguf.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parseRecord } from "../formats/json.js";
import { fileBytes, filesUnder } from "./folders.js";
import { ggufChoices } from "./gguf-names.js";
import type { FoundModel } from "./model-files.js";

/** Found as LM Studio's `lms` finds it, in findLMStudioHome.ts and importCmd.ts. */
export function lmStudioFolder(): string {
  const former = join(homedir(), ".cache", "lm-studio");
  const home =
    readText(join(homedir(), ".lmstudio-home-pointer")).trim() ||
    (existsSync(former) ? former : join(homedir(), ".lmstudio"));
  const chosen = parseRecord(readText(join(home, "settings.json")))?.downloadsFolder;
  return resolve(typeof chosen === "string" && chosen ? chosen : join(home, "models"));
}

/** Each is named by the path of its first part. */
export async function lmStudioModels(): Promise<FoundModel[]> {
  const folder = lmStudioFolder();
  const models: FoundModel[] = [];
  for (const { parts } of ggufChoices(await filesUnder(folder, 4))) {
    const sizes = await Promise.all(parts.map((part) => fileBytes(join(folder, part))));
    if (sizes.includes(0)) continue;
    const path = join(folder, parts[0]);
    models.push({ name: path, path, bytes: sizes.reduce((sum, size) => sum + size) });
  }
  return models;
}

function readText(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}
