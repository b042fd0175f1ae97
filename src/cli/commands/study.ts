import { InputError } from "../../errors.js";
import type { ProbeKind } from "../../study/result.js";
import { defineCommand } from "../command.js";
import { DATASET_OPTIONS } from "../options/data.js";
import { MODEL_OPTIONS, modelOptions, READ_OPTIONS, SEVERAL_MODELS } from "../options/model.js";
import { REPORT_OPTIONS, SEED_OPTION } from "../options/output.js";
import { items, layerList, position, wholeNumber } from "../options/values.js";

export const studyCommand = defineCommand({
  name: "study",
  operands: ["[DATA]"],
  summary: "Probe each layer, run the controls, and report a verdict",
  examples: [
    "pairs.csv",
    "pairs.json --with decoys.json -m gpt2 -m pythia-160m --out my-study",
    "pairs.csv --position last,mean --answers Yes,No",
  ],
  options: {
    ...REPORT_OPTIONS,
    ...SEED_OPTION,
    probe: {
      type: "string",
      describe: "logistic (default), ridge, mean-diff or gradient-descent",
    },
    answers: { type: "string", describe: "Two answers that measure behaviour: Yes,No" },
    "answer-prompt": {
      type: "string",
      describe: "The wording put after each prompt (the default suits the model)",
    },
    residuals: { type: "string", describe: "Study a .npy or .safetensors file made elsewhere" },
    ...SEVERAL_MODELS,
    ...MODEL_OPTIONS,
    ...READ_OPTIONS,
    position: {
      ...READ_OPTIONS.position,
      array: true,
      describe: "One or more of last, last-word, mean and token indices (default: last)",
    },
    ...DATASET_OPTIONS,
  },

  async run(args, session) {
    const { model: models, residuals, site, center } = args;
    const unused = ["precision", "bos", "chat", "system", "control-tokens"].find(
      (key) => key in args,
    );
    if (residuals !== undefined && !models && unused) {
      throw new InputError(`--${unused} does nothing with --residuals, since no model runs.`);
    }
    const options = {
      ...{ models, residuals, site, center },
      modelOptions: modelOptions(args),
      layers: layerList(args.layers),
      positions: args.position && items(args.position).map(position),
      probe: args.probe as ProbeKind | undefined,
      seed: wholeNumber("--seed", args.seed, 0),
      answers: args.answers === undefined ? undefined : items(args.answers),
      answerPrompt: args["answer-prompt"],
    };
    const { EXAMPLE_DATA, openDataset } = await import("../input.js");
    const { openReport } = await import("../report-folder.js");
    const { formatStudy } = await import("../../report/terminal/study.js");
    const { study } = await import("../../study/study.js");

    const deliver = await openReport(args, session, formatStudy);
    const dataset = await openDataset(args.operands[0] ?? EXAMPLE_DATA, args, session);
    await deliver(await study(dataset, { ...options, ...session.task, onWarning: session.warn }));
  },
});
