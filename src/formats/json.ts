import { readFile } from "node:fs/promises";

/** Whether parsed JSON is an object, as opposed to an array, null or a scalar. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The JSON object in `text`, or undefined when the text is anything else. */
export function parseRecord(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isRecord(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** The JSON object in a file, or undefined when the file is missing, unreadable or damaged. */
export function readRecord(path: string): Promise<Record<string, unknown> | undefined> {
  return readFile(path, "utf8").then(parseRecord, () => undefined);
}
