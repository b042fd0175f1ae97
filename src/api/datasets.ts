// The library's analyses of a dataset. Each checks its options, finds its numbers, and words them.

import { runCheck } from "../analyses/check/check.js";
import type { CheckResult } from "../analyses/check/result.js";
import type {
  CheckOptions,
  ReplicateOptions,
  StudyOptions,
  TraceOptions,
} from "../analyses/options.js";
import {
  CHECK_OPTIONS,
  REPLICATE_OPTIONS,
  STUDY_OPTIONS,
  TRACE_OPTIONS,
} from "../analyses/options.js";
import { runReplicate } from "../analyses/replicate/replicate.js";
import type { ReplicateResult } from "../analyses/replicate/result.js";
import type { StudyResult } from "../analyses/study/result.js";
import { runStudy } from "../analyses/study/study.js";
import type { TraceResult } from "../analyses/trace/result.js";
import { runTrace } from "../analyses/trace/trace.js";
import type { Dataset } from "../data/dataset.js";
import { parseOptions } from "../options.js";
import { wordCheck } from "../wording/check.js";
import { wordReplication } from "../wording/replicate.js";
import { wordStudy } from "../wording/study.js";
import { wordTrace } from "../wording/trace.js";
import { resultOf, withProbes } from "./result.js";

/** Fits a probe on each layer of each model, runs the controls, and gives each layer a verdict. */
export async function study(dataset: Dataset, given?: StudyOptions): Promise<StudyResult> {
  const options = parseOptions(STUDY_OPTIONS, given);
  return resultOf("study", options, async (warn) => {
    const findings = await runStudy(dataset, options, warn);
    return withProbes(wordStudy(findings), findings.probes);
  });
}

/** The MirrorProbe study, by its own method. */
export async function replicate(
  dataset: Dataset,
  given?: ReplicateOptions,
): Promise<ReplicateResult> {
  const options = parseOptions(REPLICATE_OPTIONS, given);
  return resultOf("replicate", options, async (warn) => {
    const findings = await runReplicate(dataset, options, warn);
    return withProbes(wordReplication(findings), findings.probes);
  });
}

/** What the text alone gives away, and what to change. It needs a tokenizer, but no weights. */
export async function check(dataset: Dataset, given?: CheckOptions): Promise<CheckResult> {
  const options = parseOptions(CHECK_OPTIONS, given);
  return resultOf("check", options, async (warn) =>
    wordCheck(await runCheck(dataset, options, warn)),
  );
}

/** Shows which heads, MLPs and tokens carry a probe's signal, and where the answer changes. */
export async function trace(dataset: Dataset, given?: TraceOptions): Promise<TraceResult> {
  const options = parseOptions(TRACE_OPTIONS, given);
  return resultOf("trace", options, async (warn) =>
    wordTrace(await runTrace(dataset, options, warn)),
  );
}
