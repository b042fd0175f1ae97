import { z } from "zod";
import { InputError } from "../errors.js";
import { openSafetensors, type SafetensorsFile, writeSafetensors } from "../formats/safetensors.js";
import { IMPORTED_READOUT, type ImportedReadout } from "../model/options.js";
import type { ModelInfo } from "../model/types.js";
import { expecting, oneOf, PATH, parse, TEXT } from "../options.js";
import { type LinearFit, PROBE_KINDS, type ProbeKind } from "../stats/index.js";
import { fromMetadata, MODEL_INFO, PREDATES_TURNS, toMetadata } from "./metadata.js";

/**
 * A linear probe on raw residuals, and how those must be read. Its score is weights · residual +
 * bias, and above zero means the positive label.
 */
export interface SavedProbe extends LinearFit, ImportedReadout {
  kind: ProbeKind;
  labels: { negative: string; positive: string };
  /** Null when the residuals came from a file that does not record its model. */
  model: ModelInfo | null;
  /** It was fitted when a row of data was always one text, and it reads rows that way. */
  predatesTurns?: true;
}

const FORMAT = {
  name: "residprobe-probe",
  version: 2,
  settings: z.object({
    kind: oneOf(PROBE_KINDS),
    labels: z.object({ negative: TEXT, positive: TEXT }),
    model: MODEL_INFO.nullable(),
    ...IMPORTED_READOUT.shape,
    ...PREDATES_TURNS,
  }),
};

/** A probe as the argument of a function. */
export const PROBE = expecting(
  "what loadProbe returns",
  FORMAT.settings.extend({
    weights: expecting(
      "a Float64Array of finite numbers",
      z.custom<Float64Array>(
        (value) => value instanceof Float64Array && value.every(Number.isFinite),
      ),
    ),
    bias: expecting("a number", z.number()),
  }),
);

/** Writes the float64 tensors `weights` [width] and `bias` [1], with the rest as metadata. */
export async function saveProbe(path: string, probe: SavedProbe): Promise<void> {
  parse(PATH, path, "path");
  const { weights, bias, ...settings } = parse(PROBE, probe, "probe");
  const tensors = {
    weights: { shape: [weights.length], values: weights },
    bias: { shape: [1], values: Float64Array.of(bias) },
  };
  await writeSafetensors(path, tensors, toMetadata(FORMAT, settings));
}

export async function loadProbe(path: string): Promise<SavedProbe> {
  const file = await openSafetensors(parse(PATH, path, "path"));
  try {
    if (file.metadata.format !== FORMAT.name) {
      throw new InputError(`${path} is not a saved probe. A study writes those into its folder.`);
    }
    const settings = fromMetadata(FORMAT, file);
    const weights = await readVector(file, "weights", settings.model?.width);
    const [bias] = await readVector(file, "bias", 1);
    return { ...settings, weights, bias };
  } finally {
    await file.close();
  }
}

async function readVector(file: SafetensorsFile, name: string, length?: number) {
  const damaged = () =>
    new InputError(`${file.path} is damaged: its "${name}" is not valid. Make the file again.`);
  const tensor = file.tensors.get(name);
  if (tensor?.dtype !== "F64" || tensor.shape.length !== 1) throw damaged();
  const values = new Float64Array(tensor.shape[0]);
  await file.read(new Uint8Array(values.buffer), tensor.offset);
  if (values.length !== (length ?? values.length) || !values.every(Number.isFinite))
    throw damaged();
  return values;
}
