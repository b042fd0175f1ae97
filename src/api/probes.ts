// The library's uses of a saved probe.

import type { ScoreOptions, SteerOptions } from "../analyses/options.js";
import { SCORE_OPTIONS, STEER_OPTIONS } from "../analyses/options.js";
import type { ScoreResult } from "../analyses/score/score.js";
import { scorePrompts } from "../analyses/score/score.js";
import type { SteerResult } from "../analyses/steer/steer.js";
import { steerPrompts } from "../analyses/steer/steer.js";
import type { SavedProbe } from "../artifacts/probe.js";
import type { Prompt } from "../model/types.js";
import { parseOptions } from "../options.js";
import { resultOf } from "./result.js";

/** Applies a saved probe to new prompts, read in just the way that its own prompts were. */
export async function score(
  probe: SavedProbe,
  prompts: readonly Prompt[],
  given?: ScoreOptions,
): Promise<ScoreResult> {
  const options = parseOptions(SCORE_OPTIONS, given);
  return resultOf("score", {}, (warn) => scorePrompts(probe, prompts, options, warn));
}

/** Continues prompts with and without a probe's direction added to the stream, or taken out. */
export async function steer(
  probe: SavedProbe,
  prompts: readonly Prompt[],
  given?: SteerOptions,
): Promise<SteerResult> {
  const options = parseOptions(STEER_OPTIONS, given);
  return resultOf("generate", {}, (warn) => steerPrompts(probe, prompts, options, warn));
}
