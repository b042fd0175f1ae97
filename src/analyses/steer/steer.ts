import type { z } from "zod";
import type { SavedProbe } from "../../artifacts/probe.js";
import { InputError } from "../../errors.js";
import type { Hook } from "../../model/options.js";
import { identify } from "../../model/text/prompts.js";
import type { Model, Prompt } from "../../model/types.js";
import { mean, softmax } from "../../stats/index.js";
import type { Task } from "../../task.js";
import { DEFAULT_STRENGTH, type STEER_OPTIONS } from "../options.js";
import { pace, type Warn } from "../plan.js";
import { completeProbe, warnOfDoubts, withProbeModel } from "../probe-model.js";
import type { Findings } from "../result.js";
import type { ScoreResult } from "../score/score.js";
import {
  addingHook,
  directionOf,
  projectingHook,
  typicalLength,
  UNRELATED_PROMPTS,
} from "./direction.js";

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

export async function steerPrompts(
  saved: SavedProbe,
  prompts: readonly Prompt[],
  options: z.output<typeof STEER_OPTIONS>,
  warn: Warn,
): Promise<Findings<SteerResult>> {
  const { projectOut, tokens } = options;
  const probe = completeProbe(saved, { ...options, tokens: undefined });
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
    warnOfDoubts(probe, model, prompts, warn);
    const length = strength && strength * (await typicalLength(model, block, task.quiet));
    const hook = length === null ? projectingHook(direction) : addingHook(direction, length);
    return {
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
    prompts: prompts.map(identify).map(({ text }) => text),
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
