// Builds GGUF files for tests, apart from the code that reads them.
export const uint32 = (value) => Buffer.from(Uint32Array.of(value).buffer);
export const uint64 = (value) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
export const text = (value) =>
  Buffer.concat([uint64(Buffer.byteLength(value)), Buffer.from(value)]);

export const start = (tensors, keys, version = 3) =>
  Buffer.concat([Buffer.from("GGUF"), uint32(version), uint64(tensors), uint64(keys)]);

/** The code of the type that holds all of `values`, and how to write one. */
function typeOf(values) {
  if (typeof values[0] === "string") return [8, text];
  if (typeof values[0] === "boolean") return [7, (value) => Buffer.of(Number(value))];
  if (values.every(Number.isInteger)) return [5, uint32];
  return [6, (value) => Buffer.from(Float32Array.of(value).buffer)];
}

function entry([key, value]) {
  const values = [value].flat();
  const [code, write] = typeOf(values);
  const type = Array.isArray(value)
    ? [uint32(9), uint32(code), uint64(value.length)]
    : [uint32(code)];
  return Buffer.concat([text(key), ...type, ...values.map(write)]);
}

const padded = (bytes) => Buffer.concat([bytes], Math.ceil(bytes.length / 32) * 32);

/** A tensor is `{ name, shape, type, data }`, with its shape outermost first. */
export function ggufBytes(metadata, tensors = []) {
  const entries = Object.entries(metadata).filter(([, value]) => value !== undefined);
  const header = [start(tensors.length, entries.length), ...entries.map(entry)];
  let end = 0;
  for (const { name, shape, type = 0, data, offset = end } of tensors) {
    header.push(text(name), uint32(shape.length), ...shape.toReversed().map(uint64));
    header.push(uint32(type), uint64(offset));
    end += padded(data).length;
  }
  return Buffer.concat([Buffer.concat(header), ...tensors.map(({ data }) => data)].map(padded));
}
