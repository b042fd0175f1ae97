import type { z } from "zod";
import type { Dataset } from "../../data/dataset.js";
import { summariseColumn } from "../columns.js";
import type { Design } from "../design.js";
import { findDuplicates, summariseData } from "../design.js";
import { loadingOptions, pendingModel, withThreadsOf } from "../models.js";
import type { CHECK_OPTIONS } from "../options.js";
import type { Warn } from "../plan.js";
import { planAnalysis } from "../plan.js";
import { ownTokens, prepareModel } from "../prepare.js";
import type { Findings } from "../result.js";
import type { TextBaselineName } from "../study/baselines/index.js";
import { givesAway, probeBaselines } from "../study/baselines/index.js";
import { CONTROLS, measureBaselines } from "../study/controls/index.js";
import { planTransfers } from "../study/controls/transfer.js";
import type { CheckResult, Problem } from "./result.js";
import { findGiveaways, measureLengths } from "./text-facts.js";
/** What the text alone gives away. It needs a tokenizer, but no weights. */
export async function runCheck(
  dataset: Dataset,
  options: z.output<typeof CHECK_OPTIONS>,
  warn: Warn,
): Promise<Findings<CheckResult>> {
  const { model } = options;
  const loading = loadingOptions(options, [model]);
  const plan = planAnalysis(dataset, options, warn);
  const { design } = plan;
  const pending = await pendingModel(model, loading, plan.task.forwarded);
  const { prompts } = await prepareModel(plan, pending, { positions: [], generates: false });
  const baselines = await withThreadsOf(loading, [model], async () => {
    const probed = await probeBaselines(plan, (prompt) => ownTokens(prompts[prompt]));
    const study = { ...plan, baselines: probed, source: null };
    return measureBaselines(
      study,
      CONTROLS.map((control) => control.start(study)),
    );
  });

  const [negatives, positives] = [0, 1].map((label) =>
    prompts.filter((_, row) => design.labels[row] === label),
  );
  const findings = {
    rows: design.labels.length,
    groups: design.groupCount,
    data: summariseData(design),
    tokenizer: pending.name,
    duplicates: findDuplicates(design),
    lengths: { negative: measureLengths(negatives), positive: measureLengths(positives) },
    baselines,
    giveaways: findGiveaways(negatives, positives, pending.tokenizer),
    transfer: planTransfers(design).map(summariseColumn),
    shortfall: design.shortfall,
  };
  return { ...findings, problems: findProblems(design, findings) };
}

function findProblems(
  { pairs, dataset, shortfall, target }: Design,
  { baselines, duplicates, transfer }: Omit<Findings<CheckResult>, "problems">,
): Problem[] {
  const { tokens, tokenPairs, ...others } = baselines;
  const leaks = (Object.keys(others) as TextBaselineName[]).filter((name) =>
    givesAway(baselines[name]),
  );
  const problems: (Problem | false | null)[] = [
    duplicates.some(({ conflicting }) => conflicting) && "conflicts",
    shortfall && "too-few",
    (givesAway(tokens) || givesAway(tokenPairs)) && "words",
    ...leaks,
    // A twin in the training set, with the same words and the other label, drags a baseline down.
    !pairs && tokens.interval[1] < target.chance && "split-twins",
    pairs && dataset.decoys.length === 0 && "no-decoys",
    transfer.length === 0 && "no-columns",
  ];
  return problems.filter((problem) => typeof problem === "string");
}
