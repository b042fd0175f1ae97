import * as fc from "fast-check";

/** A valid file with a few bytes changed, and perhaps its end cut off. */
export function mutationsOf(valid: Buffer) {
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('0123456789-e.,"[](){}')));
  const edits = fc.array(fc.tuple(fc.nat(valid.length - 1), byte), { maxLength: 4 });
  const length = fc.oneof(fc.constant(valid.length), fc.nat(valid.length));
  return fc.tuple(edits, length).map(([changes, end]) => {
    const bytes = Buffer.from(valid);
    for (const [at, value] of changes) bytes[at] = value;
    return bytes.subarray(0, end);
  });
}
