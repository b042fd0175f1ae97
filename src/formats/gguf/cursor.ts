import { InputError } from "../../errors.js";
import type { BinaryFile } from "../binary-file.js";

/** The header of a model with 260,000 tokens and their merges is 16 MB. */
const MAX_HEADER_BYTES = 100_000_000;
const FIRST_READ_BYTES = 2 ** 20;

/** Steps through a header. Each step is checked against the file's length before it is taken. */
export class Cursor {
  /** The start of the file, as far as it has been read. */
  bytes = Buffer.alloc(0);
  offset = 0;
  /** What is being read, for errors. */
  subject = "its header";

  constructor(readonly file: BinaryFile) {}

  /** Moves on by `length` bytes, and returns where they start. */
  skip(length: number): number {
    const start = this.offset;
    this.offset += length;
    if (this.offset > this.bytes.length) this.readMore();
    return start;
  }

  uint32(): number {
    const at = this.skip(4);
    return this.bytes.readUInt32LE(at);
  }

  /** It loses precision only far above any size that is accepted. */
  uint64(): number {
    return this.uint32() + this.uint32() * 2 ** 32;
  }

  /** A count or a length, which is refused above `limit`. */
  count(limit: number, unit: string): number {
    const count = this.uint64();
    if (count <= limit) return count;
    throw damaged(this.file, `${this.subject} claims ${count} ${unit}, and the limit is ${limit}`);
  }

  /** Unlike a TextDecoder, this keeps a U+FEFF at the start, which some tokens have. */
  text(limit = MAX_HEADER_BYTES): string {
    const start = this.skip(this.count(limit, "bytes of text"));
    return this.bytes.toString("utf8", start, this.offset);
  }

  private readMore(): void {
    const { file, offset, subject, bytes } = this;
    if (offset > file.size) throw cutShort(file, subject);
    if (offset > MAX_HEADER_BYTES) {
      throw damaged(file, `${subject} runs past the ${MAX_HEADER_BYTES / 1e6} MB of a header`);
    }
    const wanted = Math.max(offset, 2 * bytes.length, FIRST_READ_BYTES);
    this.bytes = Buffer.allocUnsafeSlow(Math.min(wanted, file.size, MAX_HEADER_BYTES));
    this.bytes.set(bytes);
    file.readSync(this.bytes.subarray(bytes.length), bytes.length);
  }
}

export function damaged({ path }: BinaryFile, cause: string): InputError {
  return new InputError(`${path} is a damaged GGUF file: ${cause}. Download it again.`);
}

export function cutShort({ path, size }: BinaryFile, subject: string): InputError {
  return new InputError(
    `${path} is cut short: its ${size} bytes end before ${subject} does. Download it again.`,
  );
}
