import { defineCommand } from "../command.js";
import { DATASET_OPTIONS } from "../options/data.js";
import {
  FIXED_READ_OPTIONS,
  MODEL_OPTIONS,
  modelOptions,
  READ_OPTIONS,
  requireReading,
  SEVERAL_MODELS,
} from "../options/model.js";
import { REPORT_OPTIONS, SEED_OPTION } from "../options/output.js";
import { layerList, wholeNumber } from "../options/values.js";

export const replicateCommand = defineCommand({
  name: "replicate",
  operands: ["PAIRS"],
  summary: "Repeat the MirrorProbe study, by its own method",
  examples: ["prompt_pairs.json --with decoy_prompts.json --with topic_clusters.csv"],
  options: {
    ...REPORT_OPTIONS,
    ...SEED_OPTION,
    "cluster-column": {
      type: "string",
      describe: 'The column of topics (default: the one named like "cluster")',
    },
    model: {
      ...SEVERAL_MODELS.model,
      describe: "Repeat for a second model (default: gpt2, then pythia-160m)",
    },
    ...MODEL_OPTIONS,
    ...FIXED_READ_OPTIONS,
    layers: READ_OPTIONS.layers,
    ...DATASET_OPTIONS,
  },

  async run(args, session) {
    const method = { position: "last", site: "resid_post", center: true } as const;
    requireReading(args, method, "The MirrorProbe study");
    const options = {
      models: args.model,
      modelOptions: { ...modelOptions(args), keepWeights: false },
      layers: layerList(args.layers),
      seed: wholeNumber("--seed", args.seed, 0),
      clusterColumn: args["cluster-column"],
    };
    const { openDataset } = await import("../input.js");
    const { openReport } = await import("../report-folder.js");
    const { formatReplicate } = await import("../../report/terminal/replicate.js");
    const { replicate } = await import("../../study/replicate.js");

    const deliver = await openReport(args, session, formatReplicate);
    const dataset = await openDataset(args.operands[0], args, session);
    await deliver(
      await replicate(dataset, { ...options, ...session.task, onWarning: session.warn }),
    );
  },
});
