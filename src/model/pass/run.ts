import { InputError } from "../../errors.js";
import { resolveSite } from "../readout.js";
import { centerRows, rowOf } from "../rows.js";
import type { Prompt, Residuals, RunOptions, RunResult } from "../types.js";
import { checkFits } from "../weights/memory-plan.js";
import { checkTokenIds, prepareJobs, type Reader } from "./context.js";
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
  checkTokenIds(nextTokens, architecture.vocabulary, "nextTokens");
  const { site, layers } = resolveSite(options, architecture);
  const { stops } = tokenizer.settings;
  const newTokensOf = (index: number): number =>
    generate && index < (generate.prompts ?? prompts.length) ? generate.tokens : 0;
  const promptSize = layers.length * info.width;
  const outputBytes = 4 * (prompts?.length ?? 0) * promptSize * positions.length;
  if (outputBytes > maxMemory / 2) checkFits(0, outputBytes, maxMemory);
  const jobs = await prepareJobs(reader, prompts, positions, options, newTokensOf);
  const suffix = jobs[0]?.suffix ?? options.suffix ?? "";
  const stray = jobs.find((job) => job.suffix !== suffix);
  if (stray && positions.length > 0) {
    throw new InputError(
      `Prompts ${jobs[0].id} and ${stray.id} have different suffixes. Read them in separate calls.`,
    );
  }
  const scored =
    options.tokenLogProbabilities && (options.tokenLogProbabilities.prompts ?? jobs.length);

  const residuals = positions.map((position): Residuals => {
    const values = new Float32Array(jobs.length * promptSize);
    return {
      values,
      shape: [jobs.length, layers.length, info.width],
      layers,
      site,
      position,
      center,
      suffix,
    };
  });
  const residualsOf = (job: Job, span: number) =>
    rowOf(residuals[span].values, job.index, promptSize);
  const logProbabilities = new Float32Array(jobs.length * nextTokens.length);
  const continuations: string[] = [];
  const tokenLogProbabilities: Float32Array[] = [];
  const accept = (job: Job, outcome: Outcome): void => {
    if (outcome.tokenLogProbabilities)
      tokenLogProbabilities[job.index] = outcome.tokenLogProbabilities;
    if (outcome.continuation) continuations[job.index] = tokenizer.decode(outcome.continuation);
    logProbabilities.set(outcome.logProbabilities ?? [], job.index * nextTokens.length);
  };

  const stored = reader.usesCache && !hook && !onBlock ? new StoredResults(info) : undefined;
  const continuing = ["continuation", generate?.tokens, stops];
  const predicting = ["next tokens", nextTokens];
  const scoring = ["token log-probabilities"];
  const toContinue: Job[] = [];
  const toRead: Job[] = [];
  for (const job of jobs) {
    const found = job.spans.map((span) => stored?.residuals(job.tokens, site, layers, span));
    for (const [span, values] of found.entries()) if (values) residualsOf(job, span).set(values);
    const continues = newTokensOf(job.index) > 0;
    const continuation = continues ? stored?.floats(job.tokens, continuing) : undefined;
    const next =
      nextTokens.length > 0 ? stored?.floats(job.tokens, predicting) : new Float32Array();
    const isScored = job.index < (scored ?? 0);
    const scores = isScored ? stored?.floats(job.tokens, scoring)?.slice() : undefined;
    job.scoresTokens = isScored && !scores;
    accept(job, {
      continuation: continuation && [...continuation],
      logProbabilities: next,
      tokenLogProbabilities: scores,
    });
    if (continues && !continuation) toContinue.push(job);
    else if (!next || job.scoresTokens || found.includes(undefined)) toRead.push(job);
  }

  const onRead = (job: Job, span: number, layer: number, values: Float32Array): void =>
    residualsOf(job, span).set(values, layers.indexOf(layer) * info.width);
  const onDone = (job: Job, outcome: Outcome): void => {
    accept(job, outcome);
    if (!stored) return;
    for (const [place, span] of job.spans.entries()) {
      stored.setResiduals(job.tokens, site, layers, span, residualsOf(job, place));
    }
    const { continuation, logProbabilities: next, tokenLogProbabilities: scores } = outcome;
    if (scores) stored.set(job.tokens, scoring, scores);
    if (continuation) stored.set(job.tokens, continuing, Float32Array.from(continuation));
    if (next) stored.set(job.tokens, predicting, next);
  };
  const scoreBytes = jobs
    .slice(0, scored ?? 0)
    .reduce((sum, job) => sum + 4 * job.tokens.length, 0);
  const pass = {
    ...options,
    site,
    layers,
    stops,
    nextTokens,
    outputBytes: outputBytes + scoreBytes,
    onRead,
    onDone,
  };
  const newTokens = generate?.tokens ?? 0;
  await runPass(runtime, toContinue, {
    ...pass,
    newTokens,
    stage: `Running ${info.name}, with continuations`,
  });
  await runPass(runtime, toRead, { ...pass, newTokens: 0, stage: `Running ${info.name}` });
  await stored?.close();

  if (center) for (const { values } of residuals) centerRows(values, info.width);
  return { residuals, continuations, logProbabilities, tokenLogProbabilities };
}
