import { createHash } from "node:crypto";
import type { Architecture } from "../checkpoint/architecture.js";
import { familyOf } from "../checkpoint/families/index.js";
import { GGUF_FAMILIES } from "../checkpoint/gguf/families.js";
import { isRecord } from "../formats/json.js";

/** Saved probes record these digests, so what goes into them must never change. */
export function digestOf(...parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex");
}

/**
 * The architecture's part of a model's identity. It starts with a fixed list of settings. Any other
 * setting is added unless it is undefined, or has the value that the list implies. So a new setting
 * needs no edit here, and must be undefined for the models that do not use it.
 */
export function architectureKey(architecture: Architecture): unknown[] {
  const { family: name, layers, heads, epsilon, tied, blocks, finalNorm, ...rest } = architecture;
  const family = familyOf(architecture).identityName ?? name;
  // The weights' digest covers sizes and biases.
  const { width, hidden, kvHeads, headWidth, vocabulary, context, biased, ...others } = rest;
  const [{ activation, rotary, parallel }] = blocks;
  const { width: rotated, base } = rotary;
  const key = [family, layers, heads, activation, epsilon, rotated, base, parallel, tied];
  // The list is complete for GPT-2, GPT-NeoX and Llama, whose names imply their norms and gating.
  const norm = family === "llama" ? "rms" : "layer";
  const block = { norm, gated: family === "llama", activation, parallel };
  const implied = asLines({ ...block, finalNorm: norm, rotary: { width: rotated, base } });
  const added = [{ finalNorm, ...others }, ...blocks].map((settings) =>
    asLines(settings).filter((line) => !implied.includes(line)),
  );
  return added.flat().length > 0 ? [...key, added] : key;
}

/** One line for each setting that is defined, such as `rotary.base=10000`, in order of name. */
function asLines(settings: object): string[] {
  return Object.entries(settings)
    .filter(([, value]) => value !== undefined)
    .flatMap(([name, value]) =>
      isRecord(value)
        ? asLines(value).map((line) => `${name}.${line}`)
        : [`${name}=${JSON.stringify(value)}`],
    )
    .sort();
}

/** What llama.cpp calls a model's architecture. */
export function llamaCppName(info: { family: string }): string {
  return familyOf(info).llamaCppName;
}

/** Whether residprobe runs the GGUF files that have this `general.architecture`. */
export function runsGguf(architecture: string): boolean {
  return Object.hasOwn(GGUF_FAMILIES, architecture);
}
