import { defineCommand } from "../command.js";
import { DATASET_OPTIONS } from "../options/data.js";
import { MODEL_OPTIONS, modelOptions, ONE_MODEL, READ_OPTIONS } from "../options/model.js";
import { REPORT_OPTIONS, SEED_OPTION } from "../options/output.js";
import { items, layerList, position, wholeNumber } from "../options/values.js";

const RAW_STREAM = "it splits the raw stream after a block into the parts that add up to it.";

export const traceCommand = defineCommand({
  name: "trace",
  operands: ["DATA"],
  summary: "Find the heads, blocks and tokens that carry a probe's signal",
  examples: ["pairs.json --layers 7,8", "pairs.csv -m smollm2-135m-instruct --position last-word"],
  options: {
    ...REPORT_OPTIONS,
    ...SEED_OPTION,
    heads: { type: "string", describe: "How many top heads to follow and replace (default: 5)" },
    answers: {
      type: "string",
      describe: "The two answers that patching follows (default: Yes,No)",
    },
    "answer-prompt": {
      type: "string",
      describe: "The wording that asks for them (the default suits the model)",
    },
    ...ONE_MODEL,
    ...MODEL_OPTIONS,
    layers: {
      ...READ_OPTIONS.layers,
      describe: "The layers whose probes to trace: 7,8 or 4-8 (default: the most accurate)",
    },
    position: {
      ...READ_OPTIONS.position,
      describe: "last, last-word or a token's index (default: last)",
    },
    ...DATASET_OPTIONS,
  },
  refused: { site: RAW_STREAM, center: RAW_STREAM },

  async run(args, session) {
    const options = {
      model: args.model,
      modelOptions: modelOptions(args),
      layers: layerList(args.layers),
      position: args.position === undefined ? undefined : position(args.position),
      heads: wholeNumber("--heads", args.heads),
      seed: wholeNumber("--seed", args.seed, 0),
      answers: args.answers === undefined ? undefined : items(args.answers),
      answerPrompt: args["answer-prompt"],
    };
    const { openDataset } = await import("../input.js");
    const { openReport } = await import("../report-folder.js");
    const { formatTrace } = await import("../../report/terminal/trace.js");
    const { trace } = await import("../../study/trace/trace.js");

    const deliver = await openReport(args, session, formatTrace);
    const dataset = await openDataset(args.operands[0], args, session);
    await deliver(await trace(dataset, { ...options, ...session.task, onWarning: session.warn }));
  },
});
