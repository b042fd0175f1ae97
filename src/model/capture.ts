import { invalid } from "../errors.js";
import { runPass } from "./pass.js";
import { prepareJobs, type Reader } from "./reader.js";
import { centerRows } from "./rows.js";
import { resolveSite } from "./sites.js";
import type { CaptureOptions, Prompt } from "./types.js";

/** Hands residuals to a callback as each layer finishes, and keeps none. */
export async function capture(
  reader: Reader,
  prompts: readonly Prompt[],
  options: CaptureOptions,
): Promise<void> {
  const { info, runtime } = reader;
  if (typeof options?.onResidual !== "function") {
    throw invalid("onResidual", "a function", options?.onResidual);
  }
  const { position = "last", center, onResidual } = options;
  const site = resolveSite(options, runtime.settings.architecture);
  await runPass(runtime, await prepareJobs(reader, prompts, [position], options), {
    ...options,
    ...site,
    stage: `Running ${info.name}`,
    newTokens: 0,
    stops: [],
    nextTokens: [],
    outputBytes: 0,
    onRead({ index, spans: [{ start, isMean }] }, _span, layer, borrowed) {
      const values = borrowed.slice();
      if (center) centerRows(values, info.width);
      const residual = { layer, prompt: index, token: isMean ? 0 : start, values };
      return runtime.callBack(() => onResidual(residual));
    },
  });
}
