import { InputError } from "../errors.js";
import { isRecord } from "../formats/json.js";
import { openSafetensors, type SafetensorsFile, writeSafetensors } from "../formats/safetensors.js";
import { isCount } from "../formats/shape.js";
import type { SavedProbe } from "./result.js";
import {
  fromMetadata,
  isModelInfo,
  isText,
  READING_FIELDS,
  type StoredFormat,
  toMetadata,
} from "./stored-settings.js";

const FORMAT: StoredFormat<Omit<SavedProbe, "weights" | "bias">> = {
  name: "residprobe-probe",
  version: 1,
  fields: {
    kind: isText,
    labels: (value) => isRecord(value) && isText(value.negative) && isText(value.positive),
    model: (value) => value === null || isModelInfo(value),
    layer: isCount,
    ...READING_FIELDS,
    suffix: isText,
  },
};

/** Writes the float64 tensors `weights` [width] and `bias` [1], with the rest as metadata. */
export async function saveProbe(path: string, probe: SavedProbe): Promise<void> {
  const { weights, bias, ...settings } = probe;
  const tensors = {
    weights: { shape: [weights.length], values: Float64Array.from(weights) },
    bias: { shape: [1], values: Float64Array.of(bias) },
  };
  await writeSafetensors(path, tensors, toMetadata(FORMAT, settings));
}

export async function loadProbe(path: string): Promise<SavedProbe> {
  const file = await openSafetensors(path);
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
