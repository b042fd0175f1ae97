import type { z } from "zod";
import type { Dataset } from "../../data/dataset.js";
import { ownTokens } from "../../model/text/positions.js";
import { summariseColumn } from "../columns.js";
import type { Design } from "../design.js";
import { findDuplicates, summariseData } from "../design.js";
import { loadingOptions, pendingModel, withThreadsOf } from "../models.js";
import type { CHECK_OPTIONS } from "../options.js";
import type { Warn } from "../plan.js";
import { planAnalysis } from "../plan.js";
import { prepareModel } from "../prepare.js";
import type { Findings } from "../result.js";
import { columnsThatFixLabel } from "../study/baselines/columns.js";
import type { BaselineName } from "../study/baselines/index.js";
import { BASELINES, findGiveaways } from "../study/baselines/index.js";
import { areDecoysHard } from "../study/controls/decoys.js";
import { CONTROLS, measureBaselines } from "../study/controls/index.js";
import { probeWording } from "../study/controls/related-rows.js";
import { completeStudy } from "../study/study.js";
import type { CheckResult, Problem } from "./result.js";
import { findGiveawayTokens, measureLengths } from "./text-facts.js";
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
  const { study, baselines } = await withThreadsOf(loading, [model], async () => {
    const study = completeStudy(
      await probeWording(plan, (prompt) => ownTokens(prompts[prompt])),
      null,
    );
    return {
      study,
      baselines: await measureBaselines(
        study,
        CONTROLS.map((control) => control.start(study)),
      ),
    };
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
    giveaways: findGiveawayTokens(negatives, positives, pending.tokenizer),
    transfer: study.columns.heldOut.map(summariseColumn),
    skippedColumns: study.columns.skipped,
    fixesLabel: columnsThatFixLabel(design),
    guarded: study.related !== null,
    related: study.related,
    shortfall: design.shortfall,
    leaks: findGiveaways(study.design, study.baselines).map(({ name }) => name),
  };
  return { ...findings, problems: findProblems(design, findings) };
}

function findProblems(design: Design, found: Omit<Findings<CheckResult>, "problems">): Problem[] {
  const isWords = (name: string) => name === "tokens" || name === "tokenPairs";
  // Prompts that share no words can still be alike in meaning, which only a study can tell.
  const mayCount = found.skippedColumns.some(({ code }) => code === "unalike");
  const hasDecoys = design.dataset.decoys.length > 0;
  const problems: (Problem | false | null)[] = [
    found.duplicates.some(({ conflicting }) => conflicting) && "conflicts",
    found.shortfall && "too-few",
    found.related && "related-rows",
    found.leaks.some(isWords) && "words",
    ...(Object.keys(BASELINES) as BaselineName[]).filter(
      (name) => !isWords(name) && found.leaks.includes(name),
    ),
    found.fixesLabel.length > 0 && "fixes-label",
    hasDecoys ? !areDecoysHard(design) && "easy-decoys" : "no-decoys",
    found.transfer.length === 0 && !mayCount && "no-columns",
  ];
  return problems.filter((problem) => typeof problem === "string");
}
