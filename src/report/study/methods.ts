import type { CheckKind, ProbeKind, StudyResult } from "../../study/result.js";
import { counted, listed } from "../../study/wording.js";
import { methodsSection } from "../page/provenance.js";
import type { Section } from "../page/shell.js";
import { dataSize, layerNumber, positionName } from "../wording.js";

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
function controlSentences({ models, settings, transfer }: StudyResult): (string | false)[] {
  const checks = models.flatMap((model) => model.layers).flatMap((layer) => layer.checks);
  const ran = (kind: CheckKind) =>
    checks.some((check) => check.kind === kind && !check.status.startsWith("not-"));
  const behaviour = models.find((model) => model.behaviour)?.behaviour;
  return [
    ran("shuffled-labels") &&
      `Significance comes from ${counted(settings.shuffles, "label shuffle")} of a ridge probe, corrected for all layers and positions by the maximum statistic.`,
    ran("text-baselines") &&
      "Each layer was compared with probes on the text alone (tokens, token pairs, first token, last token and length), on the same folds.",
    ran("random-weights") && "The same architecture with random weights was a further baseline.",
    ran("decoys") && "Each decoy was scored by a probe that never saw its pair.",
    ran("matched-outputs") &&
      `We also held out the pairs whose ${settings.continuationTokens}-token greedy continuations were most alike by TF-IDF cosine.`,
    ran("transfer") &&
      `Transfer was tested by holding out each value of ${listed(transfer.map(({ column }) => `“${column}”`))} in turn.`,
    !!behaviour &&
      `Behaviour was the log-odds of “${behaviour.answers[0]}” against “${behaviour.answers[1]}” with “${behaviour.answerPrompt.trim()}” after each prompt.`,
  ];
}
