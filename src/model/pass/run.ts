import { InputError } from "../../errors.js";
import type { RunOptions } from "../options.js";
import { resolveSite } from "../readout.js";
import { centerRows, rowOf, sumOf } from "../rows.js";
import { encodingFor } from "../text/positions.js";
import type { Prompt, Residuals, RunResult } from "../types.js";
import { checkFits } from "../weights/memory-plan.js";
import { checkTokenIds, isGenerated, type Job, type ModelContext, prepareJobs } from "./context.js";
import { type Outcome, runPass } from "./pass.js";
import { StoredResults } from "./result-cache.js";

/** Gathers residuals, continuations and log-probabilities, computing only what is not cached. */
export async function run(
  model: ModelContext,
  prompts: readonly Prompt[],
  options: RunOptions,
): Promise<RunResult> {
  const { info, tokenizer, runtime } = model;
  const { architecture, maxMemory } = runtime.settings;
  const { positions = [], nextTokens = [], generate, hook, onBlock, center = false } = options;
  checkTokenIds(nextTokens, architecture.vocabulary, "nextTokens");
  const { site, layers } = resolveSite(options, architecture);
  const generated = encodingFor(positions, options.tokens).newTokens;
  const newTokens = Math.max(generate?.tokens ?? 0, generated);
  const { stops } = tokenizer.settings;
  const newTokensOf = (index: number): number =>
    generate && index < (generate.prompts ?? prompts.length) ? generate.tokens : 0;
  const promptSize = layers.length * info.width;
  const readCount = Math.min(prompts?.length ?? 0, options.readPrompts ?? Number.POSITIVE_INFINITY);
  let outputBytes = 4 * readCount * promptSize * positions.length;
  if (outputBytes > maxMemory / 2) checkFits(0, outputBytes, maxMemory);
  const jobs = await prepareJobs(model, prompts, positions, options, newTokensOf);
  const suffix = jobs[0]?.suffix ?? options.suffix ?? "";
  const stray = jobs.slice(0, readCount).find((job) => job.suffix !== suffix);
  if (stray && positions.length > 0) {
    throw new InputError(
      `Prompts ${jobs[0].id} and ${stray.id} have different suffixes. Read them in separate calls.`,
    );
  }
  const { tokenLogProbabilities: scoring } = options;
  const scored = scoring ? jobs.slice(0, scoring.prompts) : [];

  const residuals = positions.map((position): Residuals => {
    const values = new Float32Array(readCount * promptSize);
    const shape: Residuals["shape"] = [readCount, layers.length, info.width];
    return {
      values,
      shape,
      layers,
      site,
      position,
      center,
      suffix,
      ...(position === "generated" && { tokens: generated }),
    };
  });
  const residualsOf = (job: Job, span: number) =>
    rowOf(residuals[span].values, job.index, promptSize);

  const stored = model.usesCache && !hook && !onBlock ? new StoredResults(info) : undefined;
  const questionOf = (kind: keyof Outcome, { answerStart }: Job): unknown[] =>
    ({
      continuation: ["continuation", newTokens, stops],
      nextTokens: ["next tokens", nextTokens],
      tokenScores: ["token log-probabilities"],
      answer: ["answer", answerStart],
    })[kind];
  const outcomes = jobs.map((): Outcome => ({}));
  const toContinue: Job[] = [];
  const toRead: Job[] = [];
  for (const job of jobs) {
    const found = job.spans.map((span) => stored?.residuals(job.tokens, site, layers, span));
    for (const [span, values] of found.entries()) if (values) residualsOf(job, span).set(values);
    /** Takes this result from the cache if it is there. */
    const isMissing = (kind: keyof Outcome): boolean => {
      outcomes[job.index][kind] = stored?.floats(job.tokens, questionOf(kind, job))?.slice();
      return !outcomes[job.index][kind];
    };
    job.scoresTokens = job.index < scored.length && isMissing("tokenScores");
    const lacksNext = nextTokens.length > 0 && job.index < readCount && isMissing("nextTokens");
    const lacksAnswer = job.answerStart !== undefined && isMissing("answer");
    const isContinued = newTokensOf(job.index) > 0 || (generated > 0 && job.index < readCount);
    const lacksMean = job.spans.some((span, place) => isGenerated(job, span) && !found[place]);
    if ((isContinued && isMissing("continuation")) || lacksMean) toContinue.push(job);
    else if (lacksNext || lacksAnswer || job.scoresTokens || found.includes(undefined)) {
      toRead.push(job);
    }
  }

  const onRead = (job: Job, span: number, layer: number, values: Float32Array): void =>
    residualsOf(job, span).set(values, layers.indexOf(layer) * info.width);
  const onDone = (job: Job, outcome: Outcome): void => {
    Object.assign(outcomes[job.index], outcome);
    for (const [place, span] of job.spans.entries()) {
      stored?.set(job.tokens, [site, layers, span], residualsOf(job, place));
    }
    for (const [kind, values] of Object.entries(outcome)) {
      stored?.set(job.tokens, questionOf(kind as keyof Outcome, job), values);
    }
  };
  for (const { tokens } of scored) outputBytes += 4 * tokens.length;
  const pass = { ...options, site, layers, stops, outputBytes, onRead, onDone };
  const stage = `Running ${info.name}`;
  const generating = { newTokens, stage: `${stage}, with continuations` };
  await runPass(runtime, toContinue, { ...pass, ...generating });
  await runPass(runtime, toRead, { ...pass, stage });
  await stored?.close();

  if (center) for (const { values } of residuals) centerRows(values, info.width);
  const all = (kind: keyof Outcome, count = jobs.length) =>
    outcomes.slice(0, count).flatMap((outcome) => outcome[kind] ?? []);
  const logProbabilities = new Float32Array(readCount * nextTokens.length);
  for (const [row, values] of all("nextTokens", readCount).entries()) {
    logProbabilities.set(values, row * nextTokens.length);
  }
  const continued = generate ? all("continuation", generate.prompts) : [];
  const answers = all("answer");
  return {
    residuals,
    continuations: continued.map((tokens) =>
      tokenizer.decode([...tokens].slice(0, generate?.tokens)),
    ),
    generatedTokens: all("continuation", generated ? readCount : 0).map((ids) =>
      [...ids].slice(0, generated),
    ),
    logProbabilities,
    tokenLogProbabilities: all("tokenScores"),
    answerLogProbabilities: answers.map(sumOf),
    answerTokenLogProbabilities: answers,
  };
}
