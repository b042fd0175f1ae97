import type { Architecture } from "../checkpoint/architecture.js";
import { InputError, invalid, suggestion } from "../errors.js";
import type { Site } from "./types.js";

export const SITES = [
  "resid_pre",
  "resid_mid",
  "resid_post",
  "attn_out",
  "mlp_out",
  "final_norm",
] as const;
const FINAL_NORM = /^ln_(f|final)$/;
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
  const site = FINAL_NORM.test(name) ? "final_norm" : SITES.find((known) => known === name);
  if (!site) {
    const error = invalid("site", `one of ${SITES.join(", ")}`, written);
    throw new InputError(error.message + suggestion(name, SITES));
  }
  return { site, layer: layer === undefined ? undefined : Number(layer) };
}

/** A site and its layers, checked against the model. Layers keep the order they were given in. */
export function resolveSite(
  options: { site?: string; layers?: readonly number[] },
  { layers: count, parallel }: Architecture,
): { site: Site; layers: number[] } {
  const { site: written = "resid_post" } = options;
  const { site, layer: ownLayer } = parseSite(written);
  if (site === "resid_mid" && parallel) {
    throw new InputError(
      "This model has no resid_mid: its attention and MLP both read resid_pre. Use that or resid_post.",
    );
  }

  const only = site === "final_norm" ? count - 1 : ownLayer;
  const isFixed = typeof only === "number";
  const { layers = isFixed ? [only] : Array.from({ length: count }, (_, layer) => layer) } =
    options;
  checkLayers(layers, count, "layers");
  if (isFixed && layers.some((layer) => layer !== only)) {
    throw new InputError(`The site ${written} belongs to layer ${only} alone. Leave out --layers.`);
  }
  return { site, layers: [...new Set(layers)] };
}

export function checkLayers(layers: readonly number[], count: number, parameter: string): void {
  for (const layer of layers) {
    if (!Number.isInteger(layer) || layer < 0 || layer >= count) {
      throw invalid(parameter, `whole numbers from 0 to ${count - 1}`, layer);
    }
  }
}
