import type { SavedProbe } from "../../artifacts/probe.js";
import { InputError } from "../../errors.js";
import { writeGguf } from "../../formats/gguf/write.js";
import { llamaCppName } from "../../model/identity.js";
import { PATH, parse, parseOptions } from "../../options.js";
import { CONTROL_VECTOR_OPTIONS, type ControlVectorOptions, DEFAULT_STRENGTH } from "../options.js";
import { pace } from "../plan.js";
import { completeProbe, withProbeModel } from "../probe-model.js";
import { directionOf, typicalLength } from "./direction.js";

/** Writes what `steer` adds as a file for llama.cpp, which adds `direction.N` after block N. */
export async function saveControlVector(
  path: string,
  saved: SavedProbe,
  given?: ControlVectorOptions,
): Promise<void> {
  parse(PATH, path, "path");
  const options = parseOptions(CONTROL_VECTOR_OPTIONS, given);
  const { strength = DEFAULT_STRENGTH } = options;
  const probe = completeProbe(saved, options);
  const { block, unit } = directionOf(probe);
  if (block === 0) {
    throw new InputError(
      "This probe steers after block 0, and llama.cpp's control vectors start at block 1. " +
        "Export a probe from a later layer.",
    );
  }
  await withProbeModel(probe, options, async (model) => {
    const length = strength * (await typicalLength(model, block, pace(options).quiet));
    const vector = Float32Array.from(unit, (value) => length * value);
    const metadata = {
      "general.architecture": "controlvector",
      "controlvector.model_hint": llamaCppName(model.info),
      "controlvector.layer_count": 1,
      "general.description": `Towards "${probe.labels.positive}", at strength ${strength}`,
    };
    await writeGguf(path, { [`direction.${block}`]: vector }, metadata);
  });
}
