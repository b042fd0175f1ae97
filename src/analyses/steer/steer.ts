import type { SavedProbe } from "../../artifacts/probe.js";
import { InputError } from "../../errors.js";
import type { Hook, Model, Prompt } from "../../model/types.js";
import { parseOptions } from "../../options.js";
import { mean } from "../../stats/index.js";
import { softmax } from "../../stats/softmax.js";
import type { Task } from "../../task.js";
import { DEFAULT_STRENGTH, STEER_OPTIONS, type SteerOptions } from "../options.js";
import { pace } from "../pacing.js";
import { completeProbe, probeWarnings, withProbeModel } from "../probe-model.js";
import { envelope } from "../result.js";
import type { ScoreResult } from "../score/score.js";
import { addingHook, directionOf, projectingHook, typicalLength } from "./direction.js";
import { UNRELATED_PROMPTS } from "./unrelated.js";

export { saveControlVector } from "./control-vector.js";

/** Prompts whose logits are held at once. */
const LOGITS_AT_ONCE = 48;

/** What steering did to a list of prompts. */
export interface Steered {
  prompts: string[];
  plain: string[];
  /** With steering. */
  continuations: string[];
  /** How many continuations changed. */
  changed: number;
  /** The mean share of the next token's probability that moved to other tokens. */
  moved: number;
}

export interface SteerResult extends Omit<ScoreResult, "command" | "prompts">, Steered {
  command: "generate";
  settings: {
    /** The stream is changed after this block, at every token. */
    block: number;
    tokens: number;
    projectOut: boolean;
    /** Null when projecting out, as are the next two. */
    strength: number | null;
    /** The added vector's signed length, and how far it moves the probe's own score. */
    length: number | null;
    scoreShift: number | null;
  };
  /** The same steering on general-knowledge questions, which a specific direction would spare. */
  unrelated: Steered;
}

/** Continues prompts with and without a probe's direction added to the stream, or taken out. */
export async function steer(
  saved: SavedProbe,
  prompts: readonly Prompt[],
  given?: SteerOptions,
): Promise<SteerResult> {
  const options = parseOptions(STEER_OPTIONS, given);
  const { projectOut, tokens } = options;
  const probe = completeProbe(saved, options);
  const direction = directionOf(probe);
  const { block, slope } = direction;
  if (projectOut && options.strength !== undefined) {
    throw new InputError("Projecting out takes no strength. Leave out one of the two.");
  }
  const strength = projectOut ? null : (options.strength ?? DEFAULT_STRENGTH);
  if (!Array.isArray(prompts) || prompts.length === 0) {
    throw new InputError("Steering needs a list of one or more prompts.");
  }
  const task = pace(options);
  const { weights: _weights, bias: _bias, ...probeSettings } = probe;

  return withProbeModel(probe, options, async (model) => {
    const length = strength && strength * (await typicalLength(model, block, task.quiet));
    const hook = length === null ? projectingHook(direction) : addingHook(direction, length);
    return {
      ...envelope("generate", probeWarnings(probe, model, prompts)),
      model: model.info,
      probe: probeSettings,
      settings: {
        block,
        tokens,
        projectOut,
        strength,
        length,
        scoreShift: length && length * slope,
      },
      ...(await compare(model, prompts, hook, tokens, task.forwarded)),
      unrelated: await compare(model, UNRELATED_PROMPTS, hook, tokens, task.forwarded),
    };
  });
}

async function compare(
  model: Model,
  prompts: readonly Prompt[],
  hook: Hook,
  tokens: number,
  task: Task,
): Promise<Steered> {
  const { layers, width } = model.info;
  const pass = {
    layers: [layers - 1],
    positions: ["last" as const],
    generate: { tokens },
    ...task,
  };
  const plain = await model.run(prompts, pass);
  const steered = await model.run(prompts, { ...pass, hook });

  const moved: number[] = [];
  for (let first = 0; first < prompts.length; first += LOGITS_AT_ONCE) {
    const logitsOf = ({ residuals: [{ values }] }: typeof plain) =>
      model.logits(values.subarray(first * width, (first + LOGITS_AT_ONCE) * width), task);
    const [before, after] = [await logitsOf(plain), await logitsOf(steered)];
    moved.push(...before.map((logits, row) => totalVariation(logits, after[row])));
  }
  return {
    prompts: prompts.map((prompt) => (typeof prompt === "string" ? prompt : prompt.text)),
    plain: plain.continuations,
    continuations: steered.continuations,
    changed: steered.continuations.filter((text, row) => text !== plain.continuations[row]).length,
    moved: mean(moved),
  };
}

function totalVariation(logits: Float32Array, otherLogits: Float32Array): number {
  const other = softmax(otherLogits);
  return softmax(logits).reduce((sum, share, token) => sum + Math.abs(share - other[token]), 0) / 2;
}
