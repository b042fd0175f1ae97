import { invalid } from "../../errors.js";
import { resolveSite } from "../readout.js";
import { centerRows, rowOf } from "../rows.js";
import type { Prompt, Residuals, RunOptions, RunResult } from "../types.js";
import { checkFits } from "../weights/memory-plan.js";
import { prepareJobs, type Reader } from "./context.js";
import type { Job } from "./job.js";
import { type Outcome, runPass } from "./pass.js";
import { StoredResults } from "./result-cache.js";

/** Gathers residuals, continuations and next-token probabilities, computing only what is not stored. */
export async function run(
  reader: Reader,
  prompts: readonly Prompt[],
  options: RunOptions,
): Promise<RunResult> {
  const { info, tokenizer, runtime } = reader;
  const { architecture, maxMemory } = runtime.settings;
  const { positions = [], nextTokens = [], generate, hook, onBlock, center = false } = options;
  const unknownToken = nextTokens.find((token) => token >= architecture.vocabulary);
  if (unknownToken !== undefined) {
    throw invalid("nextTokens", `token ids below ${architecture.vocabulary}`, unknownToken);
  }
  const { site, layers } = resolveSite(options, architecture);
  const { stops } = tokenizer.settings;
  const newTokensOf = (index: number): number =>
    generate && index < (generate.prompts ?? prompts.length) ? generate.tokens : 0;
  const promptSize = layers.length * info.width;
  const outputBytes = 4 * (prompts?.length ?? 0) * promptSize * positions.length;
  if (outputBytes > maxMemory / 2) checkFits(0, outputBytes, maxMemory);
  const jobs = await prepareJobs(reader, prompts, positions, options, newTokensOf);

  const residuals = positions.map((position): Residuals => {
    const values = new Float32Array(jobs.length * promptSize);
    return {
      values,
      shape: [jobs.length, layers.length, info.width],
      layers,
      site,
      position,
      center,
      suffix: options.suffix ?? "",
    };
  });
  const residualsOf = (job: Job, span: number) =>
    rowOf(residuals[span].values, job.index, promptSize);
  const logProbabilities = new Float32Array(jobs.length * nextTokens.length);
  const continuations: string[] = [];
  const accept = (job: Job, outcome: Outcome): void => {
    if (outcome.continuation) continuations[job.index] = tokenizer.decode(outcome.continuation);
    logProbabilities.set(outcome.logProbabilities ?? [], job.index * nextTokens.length);
  };

  const stored = reader.usesCache && !hook && !onBlock ? new StoredResults(info) : undefined;
  const continuing = ["continuation", generate?.tokens, stops];
  const predicting = ["next tokens", nextTokens];
  const toContinue: Job[] = [];
  const toRead: Job[] = [];
  for (const job of jobs) {
    const found = job.spans.map((span) => stored?.residuals(job.tokens, site, layers, span));
    for (const [span, values] of found.entries()) if (values) residualsOf(job, span).set(values);
    const continues = newTokensOf(job.index) > 0;
    const continuation = continues ? stored?.floats(job.tokens, continuing) : undefined;
    const next =
      nextTokens.length > 0 ? stored?.floats(job.tokens, predicting) : new Float32Array();
    accept(job, { continuation: continuation && [...continuation], logProbabilities: next });
    if (continues && !continuation) toContinue.push(job);
    else if (!next || found.includes(undefined)) toRead.push(job);
  }

  const onRead = (job: Job, span: number, layer: number, values: Float32Array): void =>
    residualsOf(job, span).set(values, layers.indexOf(layer) * info.width);
  const onDone = (job: Job, outcome: Outcome): void => {
    accept(job, outcome);
    if (!stored) return;
    for (const [place, span] of job.spans.entries()) {
      stored.setResiduals(job.tokens, site, layers, span, residualsOf(job, place));
    }
    const { continuation, logProbabilities: next } = outcome;
    if (continuation) stored.set(job.tokens, continuing, Float32Array.from(continuation));
    if (next) stored.set(job.tokens, predicting, next);
  };
  const pass = { ...options, site, layers, stops, nextTokens, outputBytes, onRead, onDone };
  const newTokens = generate?.tokens ?? 0;
  await runPass(runtime, toContinue, {
    ...pass,
    newTokens,
    stage: `Running ${info.name}, with continuations`,
  });
  await runPass(runtime, toRead, { ...pass, newTokens: 0, stage: `Running ${info.name}` });
  await stored?.close();

  if (center) for (const { values } of residuals) centerRows(values, info.width);
  return { residuals, continuations, logProbabilities };
}
