import type { ReplicateResult } from "../../../analyses/replicate/result.js";
import { counted, listed, percent } from "../../../wording/format.js";
import { dataSize, percentRange } from "../../wording.js";
import { warningList } from "../elements.js";
import { html } from "../html.js";
import { contrast, introduction, kicker, typeset } from "../opening.js";
import { methodsSection } from "../provenance.js";
import type { Page } from "../shell.js";
import { CONTROL_NAMES } from "./measures.js";
import { accuracySection, clusterSection, decoySection, matchedSection } from "./sections.js";

export function replicatePage(result: ReplicateResult, command?: string): Page {
  const { settings } = result;
  const notRun = result.notRun.map(
    ({ control, reason }) => `${CONTROL_NAMES[control]}, not run. ${reason}`,
  );
  return {
    headline: typeset(headline(result)),
    kicker: kicker("MirrorProbe replication", result.data),
    opening: html`${introduction(result.data)}
      <p>${typeset(result.summary)}</p>
      ${warningList([...result.warnings, ...notRun])}`,
    sections: [
      accuracySection(result),
      decoySection(result),
      matchedSection(result),
      clusterSection(result),
      methodsSection({
        ...result,
        command,
        methods: methods(result),
        settings: [
          ["Seeds", `${settings.splitSeeds.join(", ")} for splits; ${settings.seed} for shuffles`],
        ],
      }),
    ],
  };
}

/** Only the first model meets the decoys, so with several models each figure names its own. */
function headline({ data, models, decoysFlagged }: ReplicateResult): string {
  const peaks = models.map(({ layers }) =>
    Math.max(...layers.map(({ tenSeeds }) => tenSeeds.mean)),
  );
  const peak = Math.max(...peaks);
  const best = peaks.indexOf(peak);
  const where = (m: number) => (models.length > 1 ? ` in ${models[m].name}` : "");
  const tells = `A probe tells ${contrast(data)} up to ${percent(peak)} of the time${where(best)}`;
  if (!decoysFlagged) return `${tells}.`;
  const share = percentRange([Math.min(...decoysFlagged), Math.max(...decoysFlagged)]);
  return `${tells}, and flags ${share} of the look-alikes${best === 0 ? "" : where(0)}.`;
}

function methods({ data, models, settings, versions, clusters, matched }: ReplicateResult): string {
  const sentences = [
    `We repeated the MirrorProbe study with residprobe ${versions.residprobe} on ${dataSize(data)}.`,
    `We read the centred residual stream of ${listed(models.map((model) => model.name))} at each prompt’s last token, and fitted one logistic regression for each layer (unscaled features, L2 with C = 1, solved to convergence).`,
    `Accuracy was measured on a stratified 50/50 split of rows and on ${counted(settings.splitSeeds.length, "stratified 70/30 split")}, with real and with shuffled labels.`,
    data.decoys > 0 && "Decoys were scored by a probe fitted on all rows.",
    `We also tested on the ${counted(matched.pairs.length, "pair")} whose ${settings.continuationTokens}-token greedy continuations were most alike by TF-IDF cosine, fitting on the rest.`,
    clusters &&
      `Each of the ${clusters.values.length} values of “${clusters.column}” was held out in turn, and we report the unweighted mean.`,
  ];
  return sentences.filter(Boolean).join(" ");
}
