import { InputError } from "../../errors.js";
import { defineCommand } from "../command.js";
import { PROMPT_OPTIONS } from "../options/data.js";
import {
  MODEL_OPTIONS,
  modelOptions,
  ONE_MODEL,
  READ_OPTIONS,
  readOptions,
} from "../options/model.js";
import { JSON_OPTION, OVERWRITE_OPTION } from "../options/output.js";

export const extractCommand = defineCommand({
  name: "extract",
  operands: ["DATA"],
  summary: "Save residuals as float32 [prompt, layer, width]",
  examples: [
    "prompts.txt -m gpt2 --out residuals.npy",
    "pairs.csv --layers 4-8 --position mean --out residuals.safetensors",
  ],
  options: {
    ...JSON_OPTION,
    out: { type: "string", describe: "A .npy, or a .safetensors that also has ids and settings" },
    ...OVERWRITE_OPTION,
    ...ONE_MODEL,
    ...MODEL_OPTIONS,
    ...READ_OPTIONS,
    ...PROMPT_OPTIONS,
  },

  async run(args, session) {
    const { out, model: name = "gpt2" } = args;
    if (out === undefined) {
      throw new InputError("extract needs --out FILE.npy or --out FILE.safetensors.");
    }
    const loading = { ...modelOptions(args), keepWeights: false };
    const reading = { ...readOptions(args), ...session.task };
    const { checkOutFile } = await import("../destination.js");
    const { holdsResiduals } = await import("../earlier-residuals.js");
    const { openPrompts } = await import("../input.js");
    const { uninterrupted } = await import("../interrupt.js");
    const { printAnswer } = await import("../output.js");
    const { anonymousPath } = await import("../../formats/home-path.js");
    const { withModel } = await import("../../study/models.js");
    const { digestOf, residualFormat, saveResiduals } = await import(
      "../../study/residual-file.js"
    );

    residualFormat(out);
    checkOutFile({ ...args, overwrite: args.overwrite || (await holdsResiduals(out)) });
    const { prompts, warnings } = await openPrompts(args.operands[0], args, session);
    const { residuals, model } = await withModel(name, loading, session.task, async (loaded) => ({
      residuals: await loaded.extract(prompts, reading),
      model: loaded.info,
    }));
    const ids = prompts.map(({ id }) => id);
    const origin = {
      ids,
      digests: prompts.map(digestOf),
      model: { ...model, name: anonymousPath(model.name) },
    };
    await uninterrupted(() => saveResiduals(out, residuals, origin));

    const { values: _, ...settings } = residuals;
    const { shape, site, position, center } = settings;
    const text =
      `Wrote ${out}: float32 [${shape.join(", ")}], as [prompt, layer, width].\n` +
      `Read from ${model.name} at ${site}, position ${position}, ${center ? "centred" : "raw"}.`;
    printAnswer(
      args,
      session,
      { command: "extract", warnings, out, model, ...settings, ids },
      text,
    );
  },
});
