import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { basename } from "node:path";
import { pipeline } from "node:stream/promises";
import {
  digestOf,
  type ImportedResiduals,
  type LoadedResiduals,
  loadResiduals,
  parseResiduals,
} from "../../artifacts/residuals.js";
import { asOneText } from "../../conversation.js";
import type { Dataset, SourceFile } from "../../data/dataset.js";
import { InputError, invalid } from "../../errors.js";
import { parseSite } from "../../model/readout.js";
import { centerRows, rowOf, sumOf } from "../../model/rows.js";
import { range } from "../../stats/index.js";
import { promptsOf } from "../design.js";
import { requireReading, splitLayers } from "../layers.js";
import type { StudyOptions } from "../options.js";
import type { Plan } from "../plan.js";
import type { ResidualSource } from "./source.js";

type Declared = Pick<
  StudyOptions,
  "layers" | "positions" | "site" | "center" | "tokens" | "answers" | "answerColumns"
>;

/**
 * Residuals made elsewhere, checked against the dataset. The options declare whatever the file does
 * not record. They may contradict what it does record only `besideModel`, which they then serve.
 */
export async function importResiduals(
  plan: Plan,
  given: string | ImportedResiduals,
  options: Declared,
  besideModel: boolean,
): Promise<ResidualSource> {
  const { dataset } = plan.design;
  const isFile = typeof given === "string";
  const name = isFile ? basename(given) : "imported residuals";
  const loaded = isFile ? await loadResiduals(given) : parseResiduals(given);
  if (!besideModel) refuseContradictions(name, loaded, options);
  const ordered = loaded.ids ? orderById(name, loaded, loaded.ids, dataset) : loaded;

  if (!loaded.ids && dataset.roles.positive && dataset.rows[0].label === 1) {
    plan.warn({
      code: "positive-first",
      file: name,
      ids: dataset.rows.slice(0, 2).map(({ id }) => id),
    });
  }

  const spelled = options.site === undefined ? undefined : parseSite(options.site);
  const ofSite = spelled?.layer === undefined ? undefined : [spelled.layer];
  const named = options.layers ? countFromStart(options.layers, loaded) : ofSite;
  const known = loaded.layers ?? (named?.length === loaded.shape[1] ? named : null);
  const layers = known ?? range(loaded.shape[1]);
  checkPrompts(name, { ...ordered, layers }, dataset);
  const absent = named?.find((layer) => !layers.includes(layer));
  if (absent !== undefined) throw invalid("layers", `some of those in ${name} (${layers})`, absent);

  const positions = new Set(options.positions);
  const position = loaded.position ?? (positions.size === 1 ? [...positions][0] : null);
  const site = loaded.site ?? spelled?.site;
  const unrecorded = {
    selection: !known && named,
    layers: !known,
    position: position === null,
    site: !site,
  };
  const settings = (["selection", "layers", "position", "site"] as const).filter(
    (key) => unrecorded[key],
  );
  if (settings.length > 0) plan.warn({ code: "unrecorded", file: name, settings });

  const isCentred = loaded.center ?? hasZeroMeans(ordered);
  const values = options.center && !isCentred ? centred(ordered) : ordered.values;
  const readings = splitLayers([{ ...ordered, values, layers, position }], dataset.rows.length);
  return {
    name,
    info: loaded.model ?? null,
    pass: null,
    imported: isFile ? await fingerprint(given) : null,
    site: site ?? "resid_post",
    center: isCentred || options.center === true,
    suffix: loaded.suffix,
    tokens: loaded.tokens ?? options.tokens,
    predatesTurns: loaded.predatesTurns,
    layerNumbers: known ? "known" : named ? "selected" : "unknown",
    layers: readings.filter(({ layer }) => named?.includes(layer) ?? true),
  };
}

/** A negative layer counts from the model's last, or from the file's if the model is unknown. */
function countFromStart(
  asked: readonly number[],
  { model, layers, shape }: LoadedResiduals,
): number[] {
  const all = model ? range(model.layers) : (layers ?? range(shape[1]));
  return [...new Set(asked.map((layer) => (layer < 0 ? (all.at(layer) ?? layer) : layer)))];
}

function refuseContradictions(
  name: string,
  { position, site, center, tokens }: LoadedResiduals,
  options: Declared,
): void {
  if (options.answers || options.answerColumns) {
    throw new InputError("Answers come from a model, so imported residuals cannot give them.");
  }
  if (new Set(options.positions).size > 1) {
    throw new InputError(`${name} holds one position, so give --position once at most.`);
  }
  // Raw residuals can be centred now, but centred ones cannot be made raw.
  const fixed = { position, site: site ?? undefined, center: center || undefined, tokens };
  const asked = { ...options, layers: undefined, position: options.positions?.[0] };
  requireReading(asked, fixed, `The content of ${name}`);
}

/** The dataset's rows, and its decoys if the file has any of them, wherever they lie in the file. */
function orderById(
  name: string,
  residuals: LoadedResiduals,
  ids: readonly string[],
  dataset: Dataset,
) {
  const places = new Map(ids.map((id, place) => [id, place]));
  if (places.size !== residuals.shape[0]) {
    throw new InputError(`${name} needs one distinct id for each of its prompts.`);
  }
  const hasDecoys = dataset.decoys.some(({ id }) => places.has(id));
  const order = (hasDecoys ? promptsOf(dataset) : dataset.rows).map((prompt) => {
    const refuse = (cause: string) =>
      new InputError(`${name} ${cause}. Extract them again from this dataset.`);
    const place = places.get(prompt.id);
    if (place === undefined) {
      throw refuse(`has no residuals for "${prompt.id}": its ids start with "${ids[0]}"`);
    }
    // Rows without ids are numbered, so those of a sorted or edited file would still match.
    const digest = digestOf(residuals.predatesTurns ? asOneText(prompt) : prompt);
    if (residuals.digests && residuals.digests[place] !== digest) {
      throw refuse(`holds the residuals of another text for "${prompt.id}"`);
    }
    return place;
  });
  if (order.length === ids.length && order.every((place, row) => place === row)) return residuals;

  const [, layers, width] = residuals.shape;
  const size = layers * width;
  const values = new Float32Array(order.length * size);
  for (const [row, place] of order.entries()) {
    values.set(residuals.values.subarray(place * size, (place + 1) * size), row * size);
  }
  return { ...residuals, values, shape: [order.length, layers, width] } satisfies LoadedResiduals;
}

function checkPrompts(
  name: string,
  { shape, values, layers }: LoadedResiduals & { layers: number[] },
  dataset: Dataset,
): void {
  const prompts = promptsOf(dataset);
  const rowCount = dataset.rows.length;
  if (shape[0] !== rowCount && shape[0] !== prompts.length) {
    const withDecoys = prompts.length > rowCount ? `, or ${prompts.length} with its decoys` : "";
    throw new InputError(
      `${name} has the shape [${shape.join(", ")}], but the dataset has ${rowCount} prompts` +
        `${withDecoys}. Save [prompt, layer, width] in the data file's order, and then any ` +
        `decoys. The first two are "${prompts[0].id}" and "${prompts[1].id}".`,
    );
  }
  if (values.length === 0) throw new InputError(`${name} is empty: its shape is [${shape}].`);
  const fault = values.findIndex((value) => !Number.isFinite(value));
  if (fault < 0) return;
  const vector = Math.floor(fault / shape[2]);
  throw new InputError(
    `${name} holds ${values[fault]} for "${prompts[Math.floor(vector / shape[1])].id}" at layer ` +
      `${layers[vector % shape[1]]}. Half precision can overflow: extract in float32.`,
  );
}

/**
 * Whether every vector was centred before it was saved. A raw one's values add up to about its
 * length, and rounding a centred one to half precision leaves under a hundredth of that.
 */
function hasZeroMeans({ values, shape: [prompts, layers, width] }: LoadedResiduals): boolean {
  for (let index = 0; index < prompts * layers; index++) {
    const vector = rowOf(values, index, width);
    const length = Math.sqrt(vector.reduce((sum, value) => sum + value * value, 0));
    if (Math.abs(sumOf(vector)) > 0.01 * length) return false;
  }
  return true;
}

function centred({ values, shape }: LoadedResiduals): Float32Array {
  const copy = values.slice();
  centerRows(copy, shape[2]);
  return copy;
}

async function fingerprint(path: string): Promise<SourceFile> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(path), hash);
  return { path, sha256: hash.digest("hex") };
}
