import { parseOptions } from "../../options.js";
import { CAPTURE_OPTIONS, type CaptureOptions } from "../options.js";
import { resolveSite } from "../readout.js";
import { centerRows } from "../rows.js";
import { encodingFor } from "../text/positions.js";
import type { Prompt } from "../types.js";
import { type Job, type ModelContext, prepareJobs } from "./context.js";
import { runPass } from "./pass.js";
import { StoredResults } from "./result-cache.js";

/** Hands residuals to a callback as each layer finishes, and keeps none in memory. */
export async function capture(
  model: ModelContext,
  prompts: readonly Prompt[],
  given: CaptureOptions,
): Promise<void> {
  const { info, runtime } = model;
  const options = parseOptions(CAPTURE_OPTIONS, given);
  const { position, center, hook, cache, onResidual } = options;
  const { site, layers } = resolveSite(options, runtime.settings.architecture);
  const stored = cache && model.usesCache && !hook ? new StoredResults(info) : undefined;
  const question = (job: Job, layer: number): unknown[] => [site, [layer], job.spans[0]];
  const handOver = ({ index, spans: [span] }: Job, layer: number, values: Float32Array) => {
    if (center) centerRows(values, info.width);
    return onResidual({ layer, prompt: index, token: span.isMean ? 0 : span.start, values });
  };

  const toRun: Job[] = [];
  for (const job of await prepareJobs(model, prompts, [position], options)) {
    const found = layers.map((layer) => stored?.floats(job.tokens, question(job, layer)));
    if (!found.every((values) => values !== undefined)) toRun.push(job);
    else for (const [at, values] of found.entries()) await handOver(job, layers[at], values);
  }
  await runPass(runtime, toRun, {
    ...options,
    site,
    layers,
    newTokens: encodingFor([position], options.tokens).newTokens,
    stops: model.tokenizer.settings.stops,
    stage: `Running ${info.name}`,
    onRead(job, _span, layer, borrowed) {
      stored?.set(job.tokens, question(job, layer), borrowed);
      return runtime.callBack(() => handOver(job, layer, borrowed.slice()));
    },
  });
  await stored?.close();
}
