import { InputError, invalid } from "../errors.js";
import type { Model, ModelInfo, ModelOptions, Prompt } from "../model/types.js";
import { scoreRows } from "../stats/features/standardize.js";
import { envelope } from "./envelope.js";
import { pendingModel } from "./models.js";
import type { ScoreOptions } from "./options.js";
import type { SavedProbe, ScoreResult } from "./result.js";
import { scoreTokens } from "./token-scores.js";

/** The settings that change which tokens a model sees. */
const TEXT_SETTINGS = ["bos", "chat", "system", "controlTokens"] as const;

/** Applies a saved probe to new prompts, read in just the way that its own prompts were. */
export async function score(
  probe: SavedProbe,
  prompts: readonly Prompt[],
  options: ScoreOptions = {},
): Promise<ScoreResult> {
  if (!probe?.weights) throw invalid("probe", "what loadProbe returns", probe);
  const { weights, bias, ...settings } = probe;
  const { layer, position, site, center, suffix, labels } = settings;
  const fit = { direction: weights, intercept: bias };
  const task = { signal: options.signal, onProgress: options.onProgress };
  const read = { layers: [layer], site, center, suffix, ...task };

  return withProbeModel(probe, options, async (model) => {
    const { values, shape } = await model.extract(prompts, { ...read, position });
    const scores = scoreRows(fit, { data: values, rows: shape[0], columns: shape[2] });
    const tokens = options.byToken ? await scoreTokens(model, prompts, read, () => fit) : null;
    const unverified =
      `This probe does not record its model, so nothing confirms that it was fitted on layer ` +
      `${layer} of ${model.info.name}.`;
    return {
      ...envelope("score", probe.model ? [] : [unverified]),
      probe: settings,
      model: model.info,
      prompts: prompts.map((prompt, index) => ({
        id: typeof prompt === "string" ? `#${index + 1}` : prompt.id,
        text: typeof prompt === "string" ? prompt : prompt.text,
        score: scores[index],
        label: scores[index] > 0 ? labels.positive : labels.negative,
        ...(tokens && { tokens: tokens[index] }),
      })),
    };
  });
}

/** Runs `work` on the probe's own model, loaded with the recorded settings unless one is given. */
export async function withProbeModel<Result>(
  probe: SavedProbe,
  options: Omit<ScoreOptions, "byToken">,
  work: (model: Model) => Promise<Result>,
): Promise<Result> {
  const given = options.model ?? probe.model?.name;
  if (given === undefined) {
    throw new InputError(
      "This probe was fitted on imported residuals, and does not record its model. Name the " +
        "model with --model.",
    );
  }
  const modelOptions: ModelOptions = { ...options.modelOptions };
  for (const key of [...TEXT_SETTINGS, "precision"] as const) {
    Object.assign(modelOptions, { [key]: modelOptions[key] ?? probe.model?.[key] });
  }
  const pending = await pendingModel(given, modelOptions, options).catch((error) => {
    if (options.model !== undefined || !(error instanceof InputError)) throw error;
    throw new InputError(`${error.message} If the probe's model has moved, name it with --model.`);
  });
  return pending.use((model) => {
    checkProbeFits(probe, model.info);
    return work(model);
  });
}

function checkProbeFits({ model: recorded, weights }: SavedProbe, info: ModelInfo): void {
  if (recorded && recorded.identity !== info.identity) {
    const named = ({ name, identity }: ModelInfo) => `${name} (weights ${identity.slice(0, 8)})`;
    throw new InputError(
      `This probe was fitted on ${named(recorded)}, and means nothing for ${named(info)}. ` +
        "Use the model that it was fitted on, or run a study on this one.",
    );
  }
  if (weights.length !== info.width) {
    throw new InputError(
      `This probe has ${weights.length} weights, but ${info.name} has a width of ${info.width}.`,
    );
  }
  const changed = recorded && TEXT_SETTINGS.find((key) => recorded[key] !== info[key]);
  if (!changed) return;
  const shown = (model: ModelInfo) => JSON.stringify(model[changed]) ?? "unset";
  throw new InputError(
    `This probe was fitted with ${changed} ${shown(recorded)}, but the model has ${changed} ` +
      `${shown(info)}. Leave that option out, and the probe's own setting is used.`,
  );
}
