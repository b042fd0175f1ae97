import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { basename } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Dataset, SourceFile } from "../data/dataset.js";
import { InputError, invalid } from "../errors.js";
import { checkShape } from "../formats/shape.js";
import { centerRows } from "../model/rows.js";
import type { Residuals } from "../model/types.js";
import { promptsOf } from "./design.js";
import type { ResidualOrigin } from "./options.js";
import type { Plan } from "./plan.js";
import { splitLayers } from "./readings.js";
import { digestOf, loadResiduals } from "./residual-file.js";
import type { Subject } from "./subject.js";

type Imported = Residuals & ResidualOrigin;

/** Residuals made elsewhere, checked against the dataset. */
export async function importResiduals(plan: Plan, given: string | Imported): Promise<Subject> {
  const { dataset } = plan.design;
  const isFile = typeof given === "string";
  const name = isFile ? basename(given) : "imported residuals";
  const loaded = isFile ? await loadResiduals(given) : given;
  if (loaded?.shape?.length !== 3 || loaded.layers?.length !== loaded.shape[1]) {
    throw invalid("residuals", "a path, or residuals shaped [prompt, layer, width]", given);
  }
  checkShape(name, loaded.shape, loaded.values.length);

  const ordered = loaded.ids ? orderById(name, loaded, loaded.ids, dataset) : loaded;
  checkPrompts(name, ordered, dataset);
  const residuals = plan.read.center && !ordered.center ? centred(ordered) : ordered;
  const wanted = plan.read.layers ?? residuals.layers;
  const absent = wanted.find((layer) => !residuals.layers.includes(layer));
  if (absent !== undefined || wanted.length === 0) {
    throw invalid("layers", `some of those in ${name} (${residuals.layers})`, absent ?? "none");
  }
  const readings = splitLayers([residuals], dataset.rows.length);
  return {
    name,
    info: loaded.model ?? null,
    model: null,
    imported: isFile ? await fingerprint(given) : null,
    site: residuals.site,
    center: residuals.center,
    depth: loaded.model?.layers ?? Math.max(...residuals.layers) + 1,
    readings: readings.filter(({ layer }) => wanted.includes(layer)),
    matched: null,
    unchanged: null,
    behaviour: null,
  };
}

/** With no model to read, an option that asks for another reading would do nothing. */
export function refuseModelOptions({ question, read }: Plan, subject: Subject): void {
  if (question) {
    throw new InputError("Answers come from a model, so imported residuals cannot give them.");
  }
  const [{ position }] = subject.readings;
  const isOtherPosition = read.positions.some((wanted) => wanted !== "last" && wanted !== position);
  const isOtherSite = ![undefined, "resid_post", subject.site].includes(read.site);
  if (isOtherPosition || isOtherSite) {
    const option = isOtherPosition ? "position" : "site";
    throw new InputError(
      `The ${option} of ${subject.name} was fixed when it was made. Leave --${option} out.`,
    );
  }
}

/** The dataset's rows, and its decoys if the file has any of them, wherever they lie in the file. */
function orderById(name: string, residuals: Imported, ids: readonly string[], dataset: Dataset) {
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
    if (residuals.digests && residuals.digests[place] !== digestOf(prompt)) {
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
  return { ...residuals, values, shape: [order.length, layers, width] } satisfies Imported;
}

function checkPrompts(name: string, { shape, values, layers }: Residuals, dataset: Dataset): void {
  const prompts = promptsOf(dataset);
  const rowCount = dataset.rows.length;
  if (shape[0] !== rowCount && shape[0] !== prompts.length) {
    const withDecoys = prompts.length > rowCount ? `, or ${prompts.length} with its decoys` : "";
    throw new InputError(
      `${name} has the shape [${shape.join(", ")}], but the dataset has ${rowCount} prompts` +
        `${withDecoys}. Save [prompt, layer, width] in the data file's order, and then any ` +
        "decoys. A row that holds a pair gives its negative, then its positive.",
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

function centred(residuals: Residuals): Residuals {
  const values = residuals.values.slice();
  centerRows(values, residuals.shape[2]);
  return { ...residuals, values, center: true };
}

async function fingerprint(path: string): Promise<SourceFile> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(path), hash);
  return { path, sha256: hash.digest("hex") };
}
