import { z } from "zod";
import { InputError } from "../errors.js";
import { anonymousPath } from "../formats/home-path.js";
import { parseRecord } from "../formats/json.js";
import type { SafetensorsFile } from "../formats/safetensors.js";
import { PRECISIONS } from "../model/options.js";
import type { ModelInfo } from "../model/types.js";
import { COUNT, FLAG, oneOf, TEXT } from "../options.js";

/** A kind of safetensors file. Its metadata is `format`, `version` and the JSON `settings`. */
export interface StoredFormat<Settings extends z.ZodObject> {
  name: string;
  version: number;
  settings: Settings;
}

/** Set for what was made as version 1 of its format, when a row of data was always one text. */
export const PREDATES_TURNS = { predatesTurns: z.literal(true).optional() };

const MODEL_FIELDS = z.object({
  name: TEXT,
  identity: TEXT,
  quantization: TEXT.optional(),
  layers: COUNT,
  width: COUNT,
  precision: oneOf(PRECISIONS),
  bos: FLAG,
  chat: FLAG,
  system: TEXT.optional(),
  controlTokens: FLAG,
});

/** The keys that are relied on are checked, and the rest are kept. */
export const MODEL_INFO = z.custom<ModelInfo>((value) => MODEL_FIELDS.safeParse(value).success);

/** The file may be posted, so a model's path is written without the user's name. */
export function toMetadata<Settings extends z.ZodObject>(
  { name, version }: StoredFormat<Settings>,
  settings: z.output<Settings> & { model?: ModelInfo | null },
): Record<string, string> {
  const model = settings.model && { ...settings.model, name: anonymousPath(settings.model.name) };
  return {
    format: name,
    version: String(version),
    settings: JSON.stringify({ ...settings, model }),
  };
}

/** The settings of a file whose `format` is already known to be this one, in any version so far. */
export function fromMetadata<Settings extends z.ZodObject>(
  format: StoredFormat<Settings>,
  { path, metadata }: SafetensorsFile,
): z.output<Settings> {
  const version = Number(metadata.version);
  if (!(Number.isInteger(version) && version >= 1 && version <= format.version)) {
    throw new InputError(
      `${path} is in version ${metadata.version} of its format, and this residprobe reads ` +
        `up to version ${format.version}. Update residprobe, or make the file again.`,
    );
  }
  const { data, error } = format.settings.safeParse({
    ...parseRecord(metadata.settings ?? ""),
    ...(version === 1 && { predatesTurns: true }),
  });
  if (!error) return data;
  const key = String(error.issues[0].path[0]);
  throw new InputError(`${path} is damaged: its "${key}" is not valid. Make the file again.`);
}
