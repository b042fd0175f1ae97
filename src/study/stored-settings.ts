import { InputError } from "../errors.js";
import { isRecord, parseRecord } from "../formats/json.js";
import type { SafetensorsFile } from "../formats/safetensors.js";
import { isCount } from "../formats/shape.js";
import { NAMED_POSITIONS } from "../model/positions.js";
import { SITES } from "../model/sites.js";
import type { Site } from "../model/types.js";

/** A kind of safetensors file. Its metadata is `format`, `version` and the JSON `settings`. */
export interface StoredFormat<Settings> {
  name: string;
  version: number;
  /** A test for each setting. */
  fields: Record<keyof Settings, (value: unknown) => boolean>;
}

export const isText = (value: unknown) => typeof value === "string";
const isFlag = (value: unknown) => typeof value === "boolean";

/** The settings that say how residuals were read. */
export const READING_FIELDS = {
  site: (value: unknown) => SITES.includes(value as Site),
  position: (value: unknown) =>
    Number.isInteger(value) || NAMED_POSITIONS.some((name) => name === value),
  center: isFlag,
};

export function isModelInfo(value: unknown): boolean {
  return (
    isRecord(value) &&
    [value.name, value.identity, value.precision, value.system ?? ""].every(isText) &&
    [value.layers, value.width].every(isCount) &&
    [value.bos, value.chat, value.controlTokens].every(isFlag)
  );
}

export function toMetadata<Settings>(format: StoredFormat<Settings>, settings: Settings) {
  const { name, version } = format;
  return { format: name, version: String(version), settings: JSON.stringify(settings) };
}

/** The settings of a file whose `format` is already known to be this one. */
export function fromMetadata<Settings>(
  format: StoredFormat<Settings>,
  { path, metadata }: SafetensorsFile,
): Settings {
  if (metadata.version !== String(format.version)) {
    throw new InputError(
      `${path} is in version ${metadata.version} of its format, and this residprobe reads ` +
        `version ${format.version}. Update residprobe, or make the file again.`,
    );
  }
  const stored = parseRecord(metadata.settings ?? "") ?? {};
  const tests = Object.entries<(value: unknown) => boolean>(format.fields);
  for (const [key, isValid] of tests) {
    if (isValid(stored[key])) continue;
    throw new InputError(`${path} is damaged: its "${key}" is not valid. Make the file again.`);
  }
  return Object.fromEntries(tests.map(([key]) => [key, stored[key]])) as Settings;
}
