import { createCipheriv } from "node:crypto";
import { appendFileSync, existsSync, renameSync, writeFileSync } from "node:fs";
import { storedBytes } from "../dist/checkpoint/dtypes.js";
import { type GgufMetadata, openGguf } from "../dist/formats/gguf/open.js";
import { ggufHeader } from "../dist/formats/gguf/write.js";
import { scratch } from "./measure.ts";

const [WIDTH, HIDDEN, KEYS, VOCABULARY] = [4096, 14_336, 1024, 128_256];
const TYPES = { F32: 0, Q4_K: 12, Q6_K: 14 };
const Q4_K_M = 15;
const UNUSED_TOKEN = 5;

type Tensor = [name: string, dtype: keyof typeof TYPES, ...shape: number[]];

const halves = (...values: number[]) => new Uint8Array(Float16Array.from(values).buffer);

/** A block's scales, and where they go. With them, random bytes have mean 0 and deviation 0.02. */
const SCALES = {
  // A weight is 8 * (d * q - min), for q from 0 to 15.
  Q4_K: {
    at: 0,
    bytes: [...halves(5.4e-4, 7.5 * 5.4e-4), ...Array(8).fill(8), ...Array(4).fill(0x88)],
  },
  // A weight is 8 or -8, times d * (q - 32), for q from 0 to 63.
  Q6_K: { at: 192, bytes: [...Array(8).fill([8, -8]).flat(), ...halves(1.35e-4)] },
};

/**
 * Writes random weights once, in the shape of Llama 3.1 8B and the types of a Q4_K_M file. The
 * tokenizer is that of a real file, with unused tokens up to Llama's number.
 */
export async function randomGguf(layers: number, tokenizerOf: string): Promise<string> {
  const path = scratch(`llama-8b-shape-${layers}-Q4_K_M.gguf`);
  if (existsSync(path)) return path;
  const tensors = tensorsOf(layers).map(([name, dtype, ...shape]) => {
    const bytes = storedBytes(
      dtype,
      shape.reduce((a, b) => a * b),
    );
    return { name: `${name}.weight`, dtype, type: TYPES[dtype], shape, bytes };
  });
  const metadata = {
    "general.architecture": "llama",
    "general.file_type": Q4_K_M,
    "llama.block_count": layers,
    "llama.context_length": 131_072,
    "llama.embedding_length": WIDTH,
    "llama.feed_forward_length": HIDDEN,
    "llama.attention.head_count": 32,
    "llama.attention.head_count_kv": 8,
    "llama.attention.layer_norm_rms_epsilon": 1e-5,
    "llama.rope.freq_base": 500_000,
    ...(await tokenizerKeys(tokenizerOf)),
  };
  const partial = `${path}.partial`;
  writeFileSync(partial, ggufHeader(metadata, tensors));
  const cipher = createCipheriv("aes-128-ctr", Buffer.alloc(16), Buffer.alloc(16));
  // Every size here is a multiple of 32, so nothing needs padding.
  for (const { dtype, bytes } of tensors) {
    if (dtype === "F32") {
      appendFileSync(partial, new Uint8Array(new Float32Array(bytes / 4).fill(1).buffer));
      continue;
    }
    const values = cipher.update(Buffer.alloc(bytes));
    const [scales, step] = [Uint8Array.from(SCALES[dtype].bytes), storedBytes(dtype, 256)];
    for (let at = SCALES[dtype].at; at < bytes; at += step) values.set(scales, at);
    appendFileSync(partial, values);
  }
  renameSync(partial, path);
  return path;
}

function tensorsOf(layers: number): Tensor[] {
  const block = (layer: number): Tensor[] => {
    // Q4_K_M gives half of the blocks more bits in two matrices.
    const finer = layer % 2 === 0 ? "Q6_K" : "Q4_K";
    const named = (role: string) => `blk.${layer}.${role}`;
    return [
      [named("attn_norm"), "F32", WIDTH],
      [named("attn_q"), "Q4_K", WIDTH, WIDTH],
      [named("attn_k"), "Q4_K", KEYS, WIDTH],
      [named("attn_v"), finer, KEYS, WIDTH],
      [named("attn_output"), "Q4_K", WIDTH, WIDTH],
      [named("ffn_norm"), "F32", WIDTH],
      [named("ffn_gate"), "Q4_K", HIDDEN, WIDTH],
      [named("ffn_up"), "Q4_K", HIDDEN, WIDTH],
      [named("ffn_down"), finer, WIDTH, HIDDEN],
    ];
  };
  return [
    ["token_embd", "Q4_K", VOCABULARY, WIDTH],
    ...Array.from({ length: layers }, (_, layer) => block(layer)).flat(),
    ["output_norm", "F32", WIDTH],
    ["output", "Q6_K", VOCABULARY, WIDTH],
  ];
}

async function tokenizerKeys(path: string): Promise<GgufMetadata> {
  const { metadata, close } = await openGguf([path]);
  await close();
  const padded = <Item>(key: string, filler: (id: number) => Item) => {
    const items = metadata[key] as Item[];
    return { [key]: Array.from({ length: VOCABULARY }, (_, id) => items[id] ?? filler(id)) };
  };
  const keys = Object.keys(metadata).filter((key) => key.startsWith("tokenizer."));
  return {
    ...Object.fromEntries(keys.map((key) => [key, metadata[key]])),
    ...padded("tokenizer.ggml.tokens", (id) => `[PAD${id}]`),
    ...padded("tokenizer.ggml.token_type", () => UNUSED_TOKEN),
  };
}
