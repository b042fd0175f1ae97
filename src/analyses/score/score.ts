import type { SavedProbe } from "../../artifacts/probe.js";
import { identify } from "../../model/text/prompts.js";
import { type ModelInfo, PROMPTS, type Prompt } from "../../model/types.js";
import { parse } from "../../options.js";
import { scoreRows } from "../../stats/features/standardize.js";
import type { ScoreOptions } from "../options.js";
import type { Warn } from "../plan.js";
import {
  completeProbe,
  promptsFor,
  unknownSetting,
  warnOfDoubts,
  withProbeModel,
} from "../probe-model.js";
import type { Findings, TokenScore, Versioned } from "../result.js";
import { scoreTokens } from "../token-scores.js";

export interface ScoredPrompt {
  id: string;
  text: string;
  /** Above zero means the positive label. Log-odds, for a logistic probe. */
  score: number;
  /** The user's own word for the label. */
  label: string;
  /** Only when asked for. */
  tokens?: TokenScore[];
}

export interface ScoreResult extends Versioned<"score"> {
  probe: Omit<SavedProbe, "weights" | "bias">;
  model: ModelInfo;
  prompts: ScoredPrompt[];
}

export async function scorePrompts(
  saved: SavedProbe,
  given: readonly Prompt[],
  options: ScoreOptions,
  warn: Warn,
): Promise<Findings<ScoreResult>> {
  const probe = completeProbe(saved, options);
  const prompts = promptsFor(probe, parse(PROMPTS, given, "prompts"), warn);
  const { weights, bias, ...settings } = probe;
  const { layer, position, site, center, suffix, labels } = settings;
  if (position === null) throw unknownSetting("position", "--position");
  const fit = { weights, bias };
  const task = { signal: options.signal, onProgress: options.onProgress };
  const read = {
    layers: [layer],
    site,
    center,
    suffix,
    marks: probe.marks || position === "mark",
    ...task,
  };

  return withProbeModel(probe, options, async (model) => {
    warnOfDoubts(probe, model, prompts, warn);
    const { values, shape } = await model.extract(prompts, {
      ...read,
      position,
      tokens: probe.tokens,
    });
    const scores = scoreRows(fit, { data: values, rows: shape[0], columns: shape[2] });
    const tokens = options.byToken ? await scoreTokens(model, prompts, read, () => fit) : null;
    return {
      probe: settings,
      model: model.info,
      prompts: prompts.map(identify).map(({ id, text }, index) => ({
        id,
        text,
        score: scores[index],
        label: scores[index] > 0 ? labels.positive : labels.negative,
        ...(tokens && { tokens: tokens[index] }),
      })),
    };
  });
}
