import { join } from "node:path";
import type { ReplicateResult } from "../../analyses/replicate/result.js";
import type { LayerResult, StudyResult } from "../../analyses/study/result.js";
import type { SavedProbe } from "../../artifacts/probe.js";
import { saveProbe } from "../../artifacts/probe.js";
import { InputError } from "../../errors.js";
import { fileSlugs, positionSlug } from "./slugs.js";

function probeName(
  { layer, index }: Pick<LayerResult, "layer" | "index">,
  { position }: SavedProbe,
): string {
  const place = layer === null ? `entry-${index}` : `layer-${layer}`;
  return `${place}-${positionSlug(position)}`;
}

type ProbeFile = [name: string, probe: SavedProbe];
type Probed = StudyResult | ReplicateResult;

/** Every layer's probe, and a copy of each model's best one. */
export function probeFiles(result: Probed): ProbeFile[] {
  // A result that has been through JSON has no probes.
  if (!result.probes) return [];
  const slugs = fileSlugs(result.models.map((model) => model.name));
  return result.models.flatMap((model, m) => {
    const probes = probesOf(result, m);
    const named = probes.map(
      (probe, i): ProbeFile => [`${slugs[m]}-${probeName(model.layers[i], probe)}`, probe],
    );
    return "best" in model ? [...named, [`${slugs[m]}-best`, probes[model.best]]] : named;
  });
}

/** A copy of a result may have fewer models, or have them in another order. */
function probesOf({ models, probes }: Probed, m: number): SavedProbe[] {
  const { name, info, layers } = models[m];
  const belongs = ({ model, layer }: SavedProbe, i: number) =>
    model?.name === info?.name && (layer === null || layer === layers[i].layer);
  const own = [probes[m], ...probes].find(
    (list) => list?.length === layers.length && list.every(belongs),
  );
  if (own) return own;
  throw new InputError(
    `The result's probes are not those of the layers of ${name}. Change them to match, or set ` +
      "probes to undefined.",
  );
}

export async function writeProbes(folder: string, files: readonly ProbeFile[]): Promise<void> {
  for (const [name, probe] of files) {
    await saveProbe(join(folder, "probes", `${name}.safetensors`), probe);
  }
}
