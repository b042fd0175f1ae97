// A string holds at most 537 million characters, so what grows with the data is made in pieces.

/** About how many characters are worth one write. */
const BATCH = 2 ** 16;

/** Joins small pieces into fewer. `separator` also belongs between one batch and the next. */
export function* batches(pieces: Iterable<string>, separator = ""): Generator<string> {
  let batch: string[] = [];
  let length = 0;
  for (const piece of pieces) {
    batch.push(piece);
    length += piece.length + separator.length;
    if (length < BATCH) continue;
    yield batch.join(separator);
    [batch, length] = [[], 0];
  }
  if (batch.length > 0) yield batch.join(separator);
}

/**
 * `JSON.stringify(value, null, indent)` in pieces of whole lines, which a line feed joins.
 * With no indent, nothing joins them.
 */
export function jsonLines(value: object, indent: string): Generator<string> {
  function* lines(part: unknown, margin: string, lead: string, comma: string): Generator<string> {
    if (typeof part !== "object" || roomAfter(part, BATCH) > 0) {
      const text = JSON.stringify(part, null, indent) ?? "null";
      yield margin + lead + (margin ? text.replaceAll("\n", `\n${margin}`) : text) + comma;
      return;
    }
    const isList = Array.isArray(part);
    const record = part as Record<string, unknown>;
    const keys = isList
      ? []
      : Object.keys(record).filter((key) => stored(record[key]) !== undefined);
    const count = isList ? part.length : keys.length;
    yield margin + lead + (isList ? "[" : "{");
    for (let i = 0; i < count; i++) {
      const name = isList ? "" : JSON.stringify(keys[i]) + (indent ? ": " : ":");
      const item = stored(isList ? part[i] : record[keys[i]]);
      yield* lines(item, margin + indent, name, i < count - 1 ? "," : "");
    }
    yield margin + (isList ? "]" : "}") + comma;
  }
  return lines(value, "", "", "");
}

/** What `JSON.stringify` would write for a value: the result of its `toJSON`, if it has one. */
function stored(value: unknown): unknown {
  const { toJSON } = (value ?? {}) as { toJSON?: unknown };
  return typeof toJSON === "function" ? toJSON.call(value) : value;
}

/** Roughly how many of `room` characters a value leaves. It stops counting when there are none. */
function roomAfter(value: unknown, room: number): number {
  if (typeof value === "string") return room - value.length - 8;
  if (typeof value !== "object" || value === null) return room - 8;
  let left = room - 8;
  for (const item of Array.isArray(value) ? value : Object.values(value)) {
    left = roomAfter(stored(item), left);
    if (left <= 0) break;
  }
  return left;
}
