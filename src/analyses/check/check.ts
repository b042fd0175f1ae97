import type { Dataset } from "../../data/dataset.js";
import type { Model, ModelOptions } from "../../model/types.js";
import { parseOptions } from "../../options.js";
import { withInterval } from "../../wording/format.js";
import { summariseData } from "../design.js";
import { loadingOptions, pendingModel, withThreadsOf } from "../models.js";
import { CHECK_OPTIONS, type CheckOptions } from "../options.js";
import { type Plan, planStudy } from "../plan.js";
import { prepareModel } from "../prepare.js";
import { envelope } from "../result.js";
import {
  describeTextBaselines,
  giveawayWarning,
  measureTextBaselines,
} from "../study/controls/text-baselines.js";
import { describeTransfer } from "../study/controls/transfer.js";
import { advise } from "./advice.js";
import type { CheckResult } from "./result.js";
import { describeLengths, findDuplicates, findGiveaways } from "./text-facts.js";

/** What the text alone gives away, and what to change. It needs a tokenizer, but no weights. */
export async function check(dataset: Dataset, given?: CheckOptions): Promise<CheckResult> {
  const options = parseOptions(CHECK_OPTIONS, given);
  const { model } = options;
  const loading = loadingOptions(options, [model]);
  return withThreadsOf(loading, [model], () =>
    runCheck(planStudy(dataset, options), model, loading),
  );
}

async function runCheck(
  plan: Plan,
  model: Model | string,
  loading: ModelOptions,
): Promise<CheckResult> {
  const { design } = plan;
  const pending = await pendingModel(model, loading, plan.task.forwarded);
  const { tokens } = await prepareModel(plan, pending, false);
  const baselines = await measureTextBaselines(plan, tokens);
  const [negatives, positives] = [0, 1].map((label) =>
    tokens.filter((_, row) => design.labels[row] === label),
  );
  const findings = {
    duplicates: findDuplicates(design),
    lengths: { negative: describeLengths(negatives), positive: describeLengths(positives) },
    baselines: await describeTextBaselines(design, baselines, { matched: null, unchanged: null }),
    giveaways: findGiveaways(negatives, positives, pending.tokenizer),
    transfer: plan.transfers.map(describeTransfer),
  };
  const lead = design.tooFew
    ? "There are too few examples to tell what the text gives away"
    : "No text baseline is clearly above chance";
  return {
    ...envelope("check", plan.warnings.all),
    rows: design.labels.length,
    groups: design.groupCount,
    data: summariseData(design),
    tokenizer: typeof model === "string" ? model : model.info.name,
    ...findings,
    summary:
      giveawayWarning(baselines) ??
      `${lead}. The best scores ${withInterval(baselines[0].figures)}.`,
    advice: advise(design, findings),
  };
}
