import type { Rotary, RotaryScaling } from "../rotary.js";
import type { Metadata } from "./metadata.js";

/** Reads a tensor of `length` numbers above 0, if the file has it. */
export type ReadFactors = (name: string, length: number) => number[] | undefined;

export function ggufRotary(
  metadata: Metadata,
  { headWidth, context }: { headWidth: number; context: number },
  readFactors: ReadFactors,
): Rotary {
  const width = metadata.size("rope.dimension_count", "headWidth", headWidth);
  if (width % 2 !== 0 || width > headWidth) {
    throw metadata.unsupported("rope.dimension_count", `an even number up to ${headWidth}`);
  }
  const base = metadata.positive("rope.freq_base", 10_000);
  const scaling = readScaling(metadata, context, (name) => readFactors(name, width / 2));
  return { width, base, scaling };
}

/** Llama 3's scaling and longrope are stored as tensors, with a factor for each wavelength. */
function readScaling(
  metadata: Metadata,
  context: number,
  factorsIn: (name: string) => number[] | undefined,
): RotaryScaling | undefined {
  const type = metadata.choice("rope.scaling.type", ["none", "linear", "longrope"], "linear");
  const key = metadata.either("rope.scale_linear", "rope.scaling.factor");
  const linear = metadata.isOn(key) && type !== "none" ? metadata.positive(key) : 1;
  const stretched = (name: string) => factorsIn(name)?.map((factor) => factor * linear);

  const [short, long] = [stretched("rope_factors_short"), stretched("rope_factors_long")];
  if (short && long) {
    const firstContext = metadata.size("rope.scaling.original_context_length", "context");
    const amplitude = metadata.optionalPositive("rope.scaling.attn_factor");
    return {
      kind: "longrope",
      short,
      long,
      firstContext,
      factor: context / firstContext,
      amplitude,
    };
  }
  if (short || long || type === "longrope") {
    const expected = "longrope only with both rope_factors_short and rope_factors_long";
    throw metadata.unsupported("rope.scaling.type", expected);
  }
  metadata.only("rope.scaling.attn_factor", 1);
  const factors = stretched("rope_freqs");
  if (factors) return { kind: "listed", factors };
  return linear === 1 ? undefined : { kind: "linear", factor: linear };
}
