import { createCipheriv, createHash } from "node:crypto";
import type { StoredTensor, Tensors } from "./tensors.js";

const DEVIATION = 0.02;
/** Values for each call of the cipher: few enough to stay in the cache. */
const DRAWS = 1 << 15;
const DRAWS_PER_CIPHER_BLOCK = 8;

/** 65,536 draws from N(0, DEVIATION²), by Box and Muller's transform of an even lattice. */
function normalTable(): Float32Array {
  const size = 1 << 16;
  const goldenAngle = Math.PI * (3 - Math.sqrt(5));
  const table = new Float32Array(size);
  for (let i = 0; i < size / 2; i++) {
    const radius = Math.sqrt(-2 * Math.log((i + 0.5) / (size / 2)));
    table[i] = DEVIATION * radius * Math.cos(i * goldenAngle);
    table[size / 2 + i] = -table[i];
  }
  return table;
}

/** AES in counter mode picks from the table, so any part of a tensor can be made on its own. */
function fillNormal(values: Float32Array, first: number, key: Buffer, table: Float32Array): void {
  const counter = Buffer.alloc(16);
  counter.writeUIntBE(Math.floor(first / DRAWS_PER_CIPHER_BLOCK), 10, 6);
  const cipher = createCipheriv("aes-256-ctr", key, counter);
  const zeros = new Uint16Array(Math.min(DRAWS, values.length + DRAWS_PER_CIPHER_BLOCK));
  cipher.update(zeros.subarray(0, first % DRAWS_PER_CIPHER_BLOCK));
  for (let start = 0; start < values.length; start += DRAWS) {
    const count = Math.min(DRAWS, values.length - start);
    const bytes = cipher.update(zeros.subarray(0, count));
    const draws = new Uint16Array(bytes.buffer, bytes.byteOffset, count);
    for (let i = 0; i < count; i++) values[start + i] = table[draws[i]];
  }
}

/** An untrained model: matrices and embeddings from N(0, 0.02²), gains of 1 and biases of 0. */
export function randomTensors(seed: number): Tensors {
  const table = normalTable();
  const sha256 = (text: string): Buffer => createHash("sha256").update(text).digest();
  const get = (name: string, shape: number[]): StoredTensor => {
    const readSync = (target: Uint8Array, offset: number): void => {
      const values = new Float32Array(target.buffer, target.byteOffset, target.length / 4);
      if (shape.length === 1) values.fill(name.endsWith(".bias") ? 0 : 1);
      else fillNormal(values, offset / 4, sha256(`${seed} ${name}`), table);
    };
    return { dtype: "F32", readSync, read: async (target, offset) => readSync(target, offset) };
  };
  // `has` denies every optional tensor, so a tied model stays tied.
  return { has: () => false, get, hasWholeGains: true, close: async () => {} };
}
