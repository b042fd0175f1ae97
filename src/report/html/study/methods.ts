import type { CheckKind, StudyResult } from "../../../analyses/study/result.js";
import type { ProbeKind } from "../../../stats/probes/names.js";
import { CHECK_MEANINGS, methodSentence } from "../../../wording/controls.js";
import { counted, listed } from "../../../wording/format.js";
import { dataSize, layerNumber, positionName } from "../../wording.js";
import { methodsSection } from "../provenance.js";
import type { Section } from "../shell.js";

const PROBES: Record<ProbeKind, string> = {
  logistic: "an L2-penalised logistic regression",
  "mean-diff": "a difference-of-means probe",
  ridge: "a ridge regression",
  "gradient-descent": "a logistic regression by gradient descent",
};

export function studyMethods(result: StudyResult, command?: string): Section {
  const { settings, models } = result;
  return methodsSection({
    ...result,
    command,
    methods: [designSentences(result), controlSentences(result)].flat().filter(Boolean).join(" "),
    settings: [
      [
        "Read at",
        `${models[0].site}, ${models[0].center ? "centred" : "not centred"}; position ${settings.positions.map((position) => position ?? "unknown").join(", ")}`,
      ],
      [
        "Probe",
        `${settings.probe}; ${counted(settings.folds, "fold")}; ${counted(settings.shuffles, "shuffle")}`,
      ],
      ["Seed", String(settings.seed)],
    ],
  });
}

function designSentences({ data, settings, models, versions }: StudyResult): string[] {
  const sources = models.map(({ name, layers }) => {
    return `${name} (${counted(new Set(layers.map(layerNumber)).size, "layer")})`;
  });
  const positions = settings.positions.map(positionName).join("; ");
  return [
    `We used residprobe ${versions.residprobe} to test whether “${data.labels.positive}” and “${data.labels.negative}” prompts are linearly separable in the activations of ${listed(sources)}.`,
    `The data was ${dataSize(data)}.`,
    `At each layer we read ${models[0].site} (${positions}), standardised each feature, and fitted ${PROBES[settings.probe]} with no tuning.`,
    `We report balanced held-out accuracy (${settings.foldScheme}) with 95% Wilson intervals.`,
  ];
}

/** Only the controls that were run on some layer. */
function controlSentences(result: StudyResult): (string | false | undefined)[] {
  const { models } = result;
  const checks = models.flatMap((model) => model.layers).flatMap((layer) => layer.checks);
  const ran = (kind: CheckKind) =>
    checks.some((check) => check.kind === kind && !check.status.startsWith("not-"));
  const behaviour = models.find((model) => model.behaviour)?.behaviour;
  return [
    ...(Object.keys(CHECK_MEANINGS) as CheckKind[])
      .filter(ran)
      .map((kind) => methodSentence(kind, result)),
    !!behaviour &&
      `Behaviour was the log-odds of “${behaviour.answers[0]}” against “${behaviour.answers[1]}” with “${behaviour.answerPrompt.trim()}” after each prompt.`,
  ];
}
