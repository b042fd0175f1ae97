import { copyFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Checkpoint } from "../dist/checkpoint/checkpoint.js";
import { readArchitecture } from "../dist/checkpoint/families/index.js";
import { randomTensors } from "../dist/checkpoint/random.js";
import { writeSafetensors } from "../dist/formats/safetensors.js";
import { resolveModel } from "../dist/hub/index.js";
import type { ModelFiles } from "../dist/hub/model-files.js";
import { scratch } from "./measure.ts";

const SHARD_VALUES = 250_000_000;

/** Writes float32 shards of random weights once, with the tokenizer of a real model. */
export async function randomCheckpoint(
  name: string,
  config: Record<string, unknown>,
  tokenizerOf: string,
): Promise<string> {
  const folder = scratch(name);
  if (existsSync(join(folder, "config.json"))) return folder;
  mkdirSync(folder, { recursive: true });

  // Note each tensor that a checkpoint of this shape asks for.
  const random = randomTensors(0);
  const shapes = new Map<string, number[]>();
  const get: typeof random.get = (tensor, shape) => {
    shapes.set(tensor, shape);
    return random.get(tensor, shape);
  };
  const checkpoint = new Checkpoint(readArchitecture(config, name), { ...random, get });
  checkpoint.verify();
  checkpoint.outputBytes(checkpoint.unembedding());

  const shards: string[][] = [[]];
  const sizeOf = (tensor: string): number =>
    (shapes.get(tensor) as number[]).reduce((a, b) => a * b);
  for (const tensor of shapes.keys()) {
    const open = shards[shards.length - 1];
    if (open.reduce((sum, held) => sum + sizeOf(held), 0) < SHARD_VALUES) open.push(tensor);
    else shards.push([tensor]);
  }
  const weightMap: Record<string, string> = {};
  for (const [index, tensors] of shards.entries()) {
    const file = `model-${index + 1}-of-${shards.length}.safetensors`;
    const entries = tensors.map((tensor) => {
      const shape = shapes.get(tensor) as number[];
      const values = new Float32Array(sizeOf(tensor));
      random.get(tensor, shape).readSync(new Uint8Array(values.buffer), 0);
      weightMap[tensor] = file;
      return [tensor, { shape, values }];
    });
    await writeSafetensors(join(folder, file), Object.fromEntries(entries));
  }
  writeFileSync(
    join(folder, "model.safetensors.index.json"),
    JSON.stringify({ weight_map: weightMap }),
  );
  const { tokenizer } = (await resolveModel(tokenizerOf, { weights: false })) as ModelFiles;
  copyFileSync(tokenizer, join(folder, "tokenizer.json"));
  writeFileSync(join(folder, "config.json"), JSON.stringify(config));
  return folder;
}
