import { defineCommand } from "../command.js";
import { PROMPT_OPTIONS } from "../options/data.js";
import {
  MODEL_OPTIONS,
  modelOptions,
  ONE_MODEL,
  READ_OPTIONS,
  readOptions,
} from "../options/model.js";
import { TABLE_OPTIONS } from "../options/output.js";
import { wholeNumber } from "../options/values.js";

export const benchCommand = defineCommand({
  name: "bench",
  operands: ["[DATA]"],
  summary: "Measure throughput, layer by layer",
  examples: ["-m pythia-160m", "prompts.txt --precision f32 --threads 2 --json"],
  options: {
    ...TABLE_OPTIONS,
    runs: { type: "string", describe: "Warm passes to take the median of (default: 3)" },
    ...ONE_MODEL,
    ...MODEL_OPTIONS,
    ...READ_OPTIONS,
    ...PROMPT_OPTIONS,
  },

  async run(args, session) {
    const loading = modelOptions(args);
    const options = { ...readOptions(args), runs: wholeNumber("--runs", args.runs) };
    const { EXAMPLE_DATA, openPrompts } = await import("../input.js");
    const { openOutput } = await import("../output.js");
    const { formatBenchmark } = await import("../views/benchmark.js");
    const { benchmark } = await import("../../model/benchmark.js");
    const { withModel } = await import("../../study/models.js");

    const deliver = openOutput(args, session, {
      text: formatBenchmark,
      rows: ({ layers }) => layers.map((layer) => ({ ...layer })),
    });
    const { prompts, warnings } = await openPrompts(
      args.operands[0] ?? EXAMPLE_DATA,
      args,
      session,
    );
    const result = await withModel(args.model ?? "gpt2", loading, session.task, async (model) => ({
      command: "bench",
      warnings,
      ...(await benchmark(model, prompts, { ...options, ...session.task })),
    }));
    await deliver(result);
  },
});
