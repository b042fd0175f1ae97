// The one thing to do next, for this verdict and this data.

import { COMFORTABLE_GROUPS, MIN_GROUPS } from "../analyses/design.js";
import type { RelatedRows } from "../analyses/study/controls/control.js";
import { verdictAllowedBy } from "../analyses/study/controls/index.js";
import type { Check, NextStep } from "../analyses/study/result.js";
import { flagOf } from "../options.js";
import type { CheckContext } from "./controls.js";
import { rivalOf, strongestRival } from "./controls.js";
import { CROSS_COMMAND, columnLeakAdvice, EASY_DECOYS, groupingAdvice } from "./data.js";
import { percent, shellWord } from "./format.js";

/** Below this many groups, more data is a likelier cure for no signal than another model is. */
const PLENTY_OF_GROUPS = 100;

export function wordNextStep(checks: readonly Check[], context: CheckContext): NextStep {
  const { study, layer } = context;
  const causes = checks.filter((check) => verdictAllowedBy(check, checks) === layer.verdict);
  switch (layer.verdict) {
    case "too-few":
      return advice(
        `Add prompts: ${MIN_GROUPS} pairs or groups at the least, and ${COMFORTABLE_GROUPS} or more if you can. The data has ${study.data.groups}.`,
      );
    case "no-signal":
      return afterNoSignal(context);
    case "fooled-by-decoys":
      return afterDecoys(checks, context);
    case "not-above-baselines":
      return afterBaseline(strongestRival(causes, context), context);
    case "incomplete":
      return afterOpen(causes.find(({ status }) => status === "failed") ?? causes[0], context);
    case "supported":
      return afterSupported(context);
  }
}

function advice(sentence: string, command: string | null = null): NextStep {
  return { sentence, command };
}

function afterNoSignal(context: CheckContext): NextStep {
  const { study, model } = context;
  if (model.related?.stillBelowChance.length) return regroup(model.related, context);
  const untried = (["last-word", "mean"] as const).filter(
    (position) => !study.settings.positions.includes(position),
  );
  if (hasModel(context) && untried.length > 0) {
    return advice(
      "Read other tokens. A signal is often gone by the closing punctuation.",
      commandFor("study", context, { position: untried.join() }),
    );
  }
  if (study.data.groups < PLENTY_OF_GROUPS) {
    return advice(
      `Add prompts. With ${study.data.groups} pairs or groups, a weak signal can be missed.`,
    );
  }
  return advice(
    "Try a larger model. Its layers may hold what these do not.",
    commandFor("study", context, { model: otherModel(context) }),
  );
}

function afterDecoys(checks: readonly Check[], context: CheckContext): NextStep {
  const { roles, decoys, rows } = context.study.data;
  const isWording = checks.some(
    ({ kind, status }) => kind === "text-baselines" && status === "failed",
  );
  if (isWording) return crossing("The probe follows the wording.");
  const cure = "Give the negative prompts whatever decoys share with the positive ones.";
  if (!roles.positive || 2 * decoys !== rows || !hasModel(context)) return advice(cure);
  return advice(
    `${cure} Using the decoys as the negatives does that.`,
    commandFor("study", context, {
      negative: roles.decoy,
      positive: roles.positive,
      decoy: "none",
      positiveLabel: undefined,
    }),
  );
}

function afterBaseline(check: Check, context: CheckContext): NextStep {
  switch (check.subject) {
    case "chance":
      return advice(
        `Add prompts. With ${context.study.data.groups} pairs or groups, a signal this weak is not reliable.`,
      );
    case "columns":
      return advice(columnLeakAdvice(rivalOf(check, context)?.column));
    case "repeats":
      return crossing("The order or the repetition of words gives the label away.");
    case "meanEmbedding":
    case "lastWordEmbedding":
      return crossing(
        "The words' own meanings give the label away. If some rows are near copies, group them.",
      );
    case "surprisal":
      return advice(
        "Make the prompts of both labels equally probable: add unlikely ones to the likelier label, and likely ones to the other.",
      );
    case "randomWeights":
      return crossing(
        "An untrained network finds the label too, so it lies in the arrangement of the words.",
      );
    default:
      return crossing("The wording gives the label away.");
  }
}

function crossing(cause: string): NextStep {
  return advice(
    `${cause} Use crossed pairs, whose twins have the same words. Put pairs of options, such as "the bus" and "the train", in two columns of options.csv.`,
    CROSS_COMMAND,
  );
}

function regroup(related: RelatedRows, context: CheckContext): NextStep {
  const { column } = related;
  return advice(
    groupingAdvice(related),
    column === null ? null : commandFor("study", context, { group: column }),
  );
}

function afterOpen(check: Check, context: CheckContext): NextStep {
  const { study, model, layer } = context;
  if (check.kind === "related-rows" && model.related) return regroup(model.related, context);
  if (check.code === "needs-model") {
    const command = commandFor("study", context, { model: model.info?.name ?? "MODEL" });
    return advice(
      "Study the model itself, if residprobe can run it. Three of the checks need it.",
      command,
    );
  }
  if (check.code === "easy-decoys") return advice(EASY_DECOYS);
  if (check.code) return advice(check.reason);
  if (check.kind === "decoys")
    return advice("Add more decoys, and make sure that none has the property in a weaker form.");
  const held = study.transfer.find(({ column }) => column === check.subject);
  if (!held)
    return advice(
      `Read the pairs behind the check “${check.title}” in the report. ${check.reason}`,
    );
  const { byValue } = layer.details.transfer[held.column];
  const weakest = byValue.reduce(
    (least, accuracy, value) => (accuracy < byValue[least] ? value : least),
    0,
  );
  return advice(
    `Add prompts with more values of ${held.column}, and read those with "${held.values[weakest].value}": unseen, they score ${percent(byValue[weakest])}.`,
  );
}

function afterSupported(context: CheckContext): NextStep {
  const { study, model, layer } = context;
  if (study.data.design === "pairs" && model.site === "resid_post" && layer.position !== "mean") {
    const changes = {
      layers: layer.layer,
      position: layer.position,
      site: undefined,
      center: undefined,
      probe: undefined,
    };
    return advice(
      "Find the heads and tokens that carry the signal. That is the way to an explanation that was not tested here.",
      commandFor("trace", context, changes),
    );
  }
  return advice(
    "See whether it holds in another model.",
    commandFor("study", context, { model: otherModel(context) }),
  );
}

function hasModel({ model }: CheckContext): boolean {
  return model.baselines.meanEmbedding !== undefined;
}

function otherModel({ study }: CheckContext): string | undefined {
  const isNew = (name: string) => study.models.every((model) => model.name !== name);
  return ["pythia-410m", "smollm2-360m-instruct"].find(isNew) ?? "MODEL";
}

/** The command that repeats this study with some changes. Null unless the data came from one file. */
function commandFor(
  command: string,
  context: CheckContext,
  changes: Record<string, unknown>,
): string | null {
  const {
    study: { data, settings },
    model,
    layer,
  } = context;
  const others = [data.options?.with ?? [], data.options?.negatives ?? []].flat().length;
  if (data.files.length !== 1 + others) return null;
  const unless = (value: unknown, usual: unknown) => (value === usual ? undefined : value);
  const isSameModel = changes.model === undefined;
  const options = {
    ...data.options,
    ignore: settings.ignore,
    model: model.imported ? undefined : model.name,
    residuals: isSameModel ? model.imported?.path : undefined,
    ...(isSameModel && settings.modelOptions),
    position: unless(layer.position ?? "last", "last"),
    site: unless(model.site, "resid_post"),
    center: unless(model.center, false),
    probe: unless(settings.probe, "logistic"),
    seed: unless(settings.seed, 0),
    answers: model.behaviour?.answers.join(),
    answerPrompt: isSameModel ? model.behaviour?.answerPrompt : undefined,
    ...changes,
  };
  const flags = Object.entries(options).flatMap(([key, value]) =>
    [value ?? []].flat().flatMap((item) => {
      if (typeof item === "boolean") return item ? flagOf(key) : flagOf(key).replace("--", "--no-");
      return String(item).startsWith("-") ? `${flagOf(key)}=${item}` : [flagOf(key), String(item)];
    }),
  );
  return ["residprobe", command, data.files[0].path, ...flags].map(shellWord).join(" ");
}
