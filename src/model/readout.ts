import type { Architecture } from "../checkpoint/architecture.js";
import { InputError, invalid, suggestion } from "../errors.js";
import type { Taps } from "../native/addon.js";

/** Where a site's values come from. With no field set, they are the block's output. */
export interface SiteSource {
  /** The addon copies them from inside the block. */
  tap?: Exclude<keyof Taps, "heads" | "pattern">;
  /** They are the block's input, so the block itself need not run. */
  isInput?: boolean;
  /** They are the last block's output after the model's final norm, so the site has one layer. */
  isFinalNorm?: boolean;
  /** Other libraries' names for the site. */
  spellings?: string[];
}

// This table declares every site. Types, options, flags and stored formats follow.
const SOURCES = {
  resid_pre: { isInput: true },
  resid_mid: { tap: "residualMid" },
  resid_post: {},
  attn_out: { tap: "attentionOut" },
  mlp_out: { tap: "mlpOut" },
  final_norm: { isFinalNorm: true, spellings: ["ln_f", "ln_final"] },
} satisfies Record<string, SiteSource>;

export type Site = keyof typeof SOURCES;
export const SITES = Object.keys(SOURCES) as Site[];
export const sourceOf = (site: Site): SiteSource => SOURCES[site];

/** TransformerLens writes `hook_resid_post`, or with its layer `blocks.7.hook_resid_post`. */
const SPELLING = /^(?:blocks\.(\d+)\.)?(?:hook_)?(.*)$/s;

/** The site that a spelling means, and its layer if the spelling has one. */
export function parseSite(written: string): { site: Site; layer?: number } {
  const [, layer, name] = SPELLING.exec(written) as RegExpExecArray;
  if (name === "ln_final.hook_normalized") {
    throw new InputError(
      `${name} is read before the norm's gain and bias, which TransformerLens folds away. ` +
        "Use final_norm (or ln_final) for the norm's output, as in transformers.",
    );
  }
  const site = SITES.find((known) => known === name || sourceOf(known).spellings?.includes(name));
  if (!site) {
    const error = invalid("site", `one of ${SITES.join(", ")}`, written);
    throw new InputError(error.message + suggestion(name, SITES));
  }
  return { site, layer: layer === undefined ? undefined : Number(layer) };
}

/** A site and its layers, checked against the model. Layers keep the order they were given in. */
export function resolveSite(
  options: { site?: string; layers?: readonly number[] },
  { layers: count, blocks }: Architecture,
): { site: Site; layers: number[] } {
  const { site: written = "resid_post" } = options;
  const { site, layer: ownLayer } = parseSite(written);
  if (sourceOf(site).tap === "residualMid" && blocks.some(({ parallel }) => parallel)) {
    throw new InputError(
      "This model has no resid_mid: its attention and MLP both read resid_pre. Use that or resid_post.",
    );
  }

  const only = sourceOf(site).isFinalNorm ? count - 1 : ownLayer;
  const isFixed = typeof only === "number";
  const every = isFixed ? [only] : Array.from({ length: count }, (_, layer) => layer);
  const layers = resolveLayers(options.layers ?? every, count);
  if (isFixed && layers.some((layer) => layer !== only)) {
    throw new InputError(`The site ${written} belongs to layer ${only} alone. Leave out --layers.`);
  }
  return { site, layers };
}

/** Each layer once, counted from 0. A negative one counts from the end. */
export function resolveLayers(layers: readonly number[], count: number): number[] {
  const outside = layers.find((layer) => layer >= count || layer < -count);
  if (outside !== undefined) {
    throw invalid(
      "layers",
      `whole numbers from 0 to ${count - 1}, or from -1 for the last`,
      outside,
    );
  }
  return [...new Set(layers.map((layer) => (layer < 0 ? count + layer : layer)))];
}

export function checkLayers(layers: readonly number[], count: number, parameter: string): void {
  for (const layer of layers) {
    if (!Number.isInteger(layer) || layer < 0 || layer >= count) {
      throw invalid(parameter, `whole numbers from 0 to ${count - 1}`, layer);
    }
  }
}
