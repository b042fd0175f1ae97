import { defineCommand } from "../command.js";
import { DATASET_OPTIONS, datasetOptions } from "../options/data.js";
import { MODEL_OPTIONS, modelOptions, ONE_MODEL, refuseReadOptions } from "../options/model.js";
import { OUTPUT_OPTIONS, SEED_OPTION } from "../options/output.js";
import { wholeNumber } from "../options/values.js";

export const checkCommand = defineCommand({
  name: "check",
  operands: ["DATA"],
  summary: "See how a file is read, and what its text alone gives away",
  examples: ["pairs.csv", "claims.xlsx --text claim --label verdict --group city"],
  options: {
    ...OUTPUT_OPTIONS,
    ...SEED_OPTION,
    model: { ...ONE_MODEL.model, describe: "Whose tokenizer to use (default: gpt2)" },
    ...MODEL_OPTIONS,
    ...DATASET_OPTIONS,
  },
  refused: refuseReadOptions("it looks at the text alone, and reads no residuals."),

  async run(args, session) {
    const options = {
      model: args.model,
      modelOptions: modelOptions(args),
      seed: wholeNumber("--seed", args.seed, 0),
    };
    const { openOutput } = await import("../output.js");
    const { readDataset } = await import("../../data/index.js");
    const { formatCheck } = await import("../../report/terminal/check.js");
    const { check } = await import("../../study/check.js");

    const deliver = openOutput(args, session, { text: formatCheck });
    const dataset = await readDataset(args.operands[0], datasetOptions(args));
    await deliver(await check(dataset, { ...options, ...session.task, onWarning: session.warn }));
  },
});
