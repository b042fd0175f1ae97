import { PROBE, type SavedProbe } from "../artifacts/probe.js";
import { asOneText } from "../conversation.js";
import { InputError, invalid } from "../errors.js";
import { resolveLayers } from "../model/readout.js";
import { identify } from "../model/text/prompts.js";
import type { Model, ModelInfo, Prompt } from "../model/types.js";
import { parse } from "../options.js";
import { requireReading } from "./layers.js";
import { loadingOptions, pendingModel, RECORDED_OPTIONS } from "./models.js";
import type { ProbeOptions, ScoreOptions } from "./options.js";
import type { Warn } from "./plan.js";

/** The settings that change which tokens a model sees. */
const TEXT_SETTINGS = RECORDED_OPTIONS.filter((key) => key !== "precision");

/** A caller's probe, checked. The options may give a layer or a position that it lacks. */
export function completeProbe(
  given: SavedProbe,
  options: ScoreOptions,
): SavedProbe & { layer: number } {
  const probe = parse(PROBE, given, "probe");
  const asked =
    probe.model && options.layers
      ? resolveLayers(options.layers, probe.model.layers)
      : options.layers;
  const layers = probe.layer === null ? asked : [probe.layer];
  if (!layers) throw unknownSetting("layer", "--layers");
  if (layers.length > 1 || layers[0] < 0) {
    throw invalid("layers", "the probe's one layer, counted from 0", layers);
  }
  const tokens = probe.tokens ?? options.tokens;
  requireReading({ ...options, layers: asked }, { ...probe, layers }, "This probe");
  return {
    ...probe,
    layer: layers[0],
    position: probe.position ?? options.position ?? null,
    ...(tokens && { tokens }),
  };
}

export function unknownSetting(setting: string, flag: string): InputError {
  return new InputError(
    `This probe was fitted on imported residuals, and does not record its ${setting}. ` +
      `Name the ${setting} with ${flag}.`,
  );
}

/** Runs `work` on the probe's own model, loaded with the recorded settings unless one is given. */
export async function withProbeModel<Result>(
  probe: SavedProbe,
  options: ProbeOptions,
  work: (model: Model) => Promise<Result>,
): Promise<Result> {
  const given = options.model ?? probe.model?.name;
  if (given === undefined) throw unknownSetting("model", "--model");
  const loading = loadingOptions(options, [given]);
  for (const key of RECORDED_OPTIONS) {
    Object.assign(loading, { [key]: loading[key] ?? probe.model?.[key] });
  }
  const pending = await pendingModel(given, loading, options).catch((error) => {
    if (options.model !== undefined || !(error instanceof InputError)) throw error;
    throw new InputError(`${error.message} If the probe's model has moved, name it with --model.`);
  });
  return pending.use((model) => {
    checkProbeFits(probe, model.info, options);
    return work(model);
  });
}

function checkWeights(recorded: ModelInfo, info: ModelInfo, { otherWeights }: ProbeOptions): void {
  if (recorded.identity === info.identity) return;
  const isAlike = recorded.layers === info.layers && recorded.width === info.width;
  if (isAlike && otherWeights) return;
  const named = ({ name, identity, quantization }: ModelInfo) =>
    `${name} (${quantization ? `${quantization} ` : ""}weights ${identity.slice(0, 8)})`;
  const mayBeCopy = isAlike && (recorded.quantization ?? info.quantization) !== undefined;
  throw new InputError(
    `This probe was fitted on ${named(recorded)}, and ` +
      `${mayBeCopy ? "may not hold" : "means nothing"} for ${named(info)}. ` +
      "Use the model that it was fitted on, or run a study on this one." +
      (isAlike ? " If this is another copy of that model, --other-weights goes ahead." : ""),
  );
}

function checkProbeFits(probe: SavedProbe, info: ModelInfo, options: ProbeOptions): void {
  const { model: recorded, weights } = probe;
  if (recorded) checkWeights(recorded, info, options);
  if (weights.length !== info.width) {
    throw new InputError(
      `This probe has ${weights.length} weights, but ${info.name} has a width of ${info.width}.`,
    );
  }
  if (!recorded) return;
  const changed = TEXT_SETTINGS.find((key) => recorded[key] !== info[key]);
  if (changed) {
    const shown = (model: ModelInfo) => JSON.stringify(model[changed]) ?? "unset";
    throw new InputError(
      `This probe was fitted with ${changed} ${shown(recorded)}, but the model has ${changed} ` +
        `${shown(info)}. Leave that option out, and the probe's own setting is used.`,
    );
  }
  // Other files spell even the same tokenizer and template in their own way.
  if (recorded.identity !== info.identity) return;
  for (const [key, part] of [
    ["tokenizer", "tokenizer"],
    ["template", "chat template"],
  ] as const) {
    if (recorded[key] === undefined || recorded[key] === info[key]) continue;
    throw new InputError(
      `The ${part} of ${info.name} has changed since this probe was fitted, so the same text ` +
        `gives other residuals. Restore the ${part}, or run the study again.`,
    );
  }
}

/** The prompts as the probe's own were read, if it is older than conversations. */
export function promptsFor(
  probe: SavedProbe,
  prompts: readonly Prompt[],
  warn: Warn,
): readonly Prompt[] {
  if (!probe.predatesTurns) return prompts;
  const named = prompts.map(identify);
  const isChanged = named.some(
    ({ origin }) => origin === "columns" || (origin && probe.model?.chat),
  );
  if (isChanged) warn({ code: "predates-turns" });
  return named.map((prompt, index) => (prompt.origin ? asOneText(prompt) : prompts[index]));
}

/** Warns of what is doubtful about using a probe on these prompts. */
export function warnOfDoubts(
  probe: SavedProbe,
  model: Model,
  prompts: readonly Prompt[],
  warn: Warn,
): void {
  if (!probe.model) warn({ code: "unverified-probe", model: model.info.name, layer: probe.layer });
  else if (probe.model.identity !== model.info.identity) {
    warn({ code: "other-weights", model: model.info.name, fittedOn: probe.model.name });
  }
  model.tokenizer.warnings(prompts).forEach(warn);
}
