import { InputError } from "../../errors.js";
import { defineCommand } from "../command.js";
import { modelOptions, PROBE_MODEL_OPTIONS, refuseReadOptions } from "../options/model.js";
import { JSON_OPTION, OVERWRITE_OPTION } from "../options/output.js";
import { STRENGTH_OPTION } from "../options/steering.js";
import { decimal } from "../options/values.js";

export const exportCommand = defineCommand({
  name: "export",
  operands: ["PROBE"],
  summary: "Save a probe's direction as a control vector for llama.cpp",
  examples: ["my-study/probes/gpt2-best.safetensors --out pressure.gguf"],
  options: {
    ...JSON_OPTION,
    out: { type: "string", describe: "The .gguf file to write" },
    ...OVERWRITE_OPTION,
    ...STRENGTH_OPTION,
    ...PROBE_MODEL_OPTIONS,
  },
  refused: refuseReadOptions("the probe records where it was read."),

  async run(args, session) {
    const { out } = args;
    if (!out?.toLowerCase().endsWith(".gguf"))
      throw new InputError("export needs --out FILE.gguf.");
    const options = {
      model: args.model,
      modelOptions: { ...modelOptions(args), keepWeights: false },
      strength: decimal("--strength", args.strength),
    };
    const { checkOutFile } = await import("../destination.js");
    const { uninterrupted } = await import("../interrupt.js");
    const { printAnswer } = await import("../output.js");
    const { loadProbe } = await import("../../study/probe-file.js");
    const { saveControlVector } = await import("../../study/steering/control-vector.js");

    checkOutFile(args);
    const probe = await loadProbe(args.operands[0]);
    await uninterrupted((signal) =>
      saveControlVector(out, probe, { ...options, ...session.task, signal }),
    );
    const { weights: _weights, bias: _bias, ...settings } = probe;
    const text = `Wrote ${out}. Pass it to llama.cpp as --control-vector.`;
    printAnswer(args, session, { command: "export", out, probe: settings }, text);
  },
});
