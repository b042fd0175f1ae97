import { type Site, sourceOf } from "../readout.js";
import type { BlockHook } from "./forward.js";
import { applyFinalNorm } from "./logits.js";
import type { Workspace } from "./workspace.js";

/**
 * A hook that hands `use` a site's values, [row, width], at each of `layers`. They are valid until
 * it returns. `stream` holds the embeddings, which are the input of layer 0.
 */
export async function siteHook(
  workspace: Workspace,
  stream: Float32Array,
  { site, layers }: { site: Site; layers: readonly number[] },
  use: (layer: number, values: Float32Array) => void | Promise<void>,
): Promise<BlockHook> {
  const { lease } = workspace;
  const { tap, isInput, isFinalNorm } = sourceOf(site);
  const siteValues = () => (tap || isFinalNorm ? workspace.spare(stream.length) : stream);
  const read = async (layer: number): Promise<void> => {
    if (!layers.includes(layer)) return;
    const values = siteValues();
    if (isFinalNorm) await applyFinalNorm(lease, stream, values);
    lease.checkpoint.tensors.checkUnchanged?.();
    await use(layer, values);
  };
  if (isInput) await read(0);
  return {
    before: (layer) => (tap && layers.includes(layer) ? { [tap]: siteValues() } : undefined),
    after: (layer) => read(isInput ? layer + 1 : layer),
  };
}
