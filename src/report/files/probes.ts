import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { saveProbe } from "../../study/probe-file.js";
import type { ReplicateResult, SavedProbe, StudyResult } from "../../study/result.js";
import { fileSlugs, positionSlug } from "./names.js";

function probeName({ layer, position }: SavedProbe): string {
  return `layer-${layer}-${positionSlug(position)}`;
}

/** Every layer's probe, and a copy of each model's best one. */
export async function writeProbes(folder: string, result: StudyResult | ReplicateResult) {
  // A result that has been through JSON has no probes.
  if (!result.probes) return;
  const slugs = fileSlugs(result.models.map((model) => model.name));
  await mkdir(join(folder, "probes"));
  for (const [m, probes] of result.probes.entries()) {
    const save = (name: string, probe: SavedProbe) =>
      saveProbe(join(folder, "probes", `${slugs[m]}-${name}.safetensors`), probe);
    for (const probe of probes) await save(probeName(probe), probe);
    if (result.command === "study") await save("best", probes[result.models[m].best]);
  }
}
