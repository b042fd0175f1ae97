import { InputError } from "../../errors.js";
import { defineCommand } from "../command.js";
import { OUTPUT_OPTIONS } from "../options/output.js";
import { oneOf } from "../options/values.js";
import { formatBytes } from "../units.js";

export const modelsCommand = defineCommand({
  name: "models",
  operands: ["[list|pull|remove]", "[MODEL]..."],
  summary: "List, download or remove models",
  examples: ["list", "pull gpt2 pythia-160m", "remove pythia-160m"],
  options: OUTPUT_OPTIONS,

  async run(args, session) {
    const [typed, ...names] = args.operands;
    const action = oneOf("models", typed, ["list", "pull", "remove"]) ?? "list";
    if (action === "list" && names.length > 0) throw new InputError("models list takes no name.");
    if (action !== "list" && names.length === 0) {
      throw new InputError(`Name a model, as in: residprobe models ${action} gpt2`);
    }
    const { uninterrupted } = await import("../interrupt.js");
    const { openOutput } = await import("../output.js");
    const { formatModels } = await import("../views/models.js");
    const { listModels, modelsFolder, pullModel, removeModel } = await import("../../hub/index.js");

    const deliver = openOutput<Parameters<typeof formatModels>[0]>(args, session, {
      text: formatModels,
    });
    const pulled: string[] = [];
    const removed: { name: string; freedBytes: number }[] = [];
    for (const name of names) {
      if (action === "pull") {
        pulled.push((await pullModel(name, session.task)).name);
        session.note(`${name} is ready.`);
      } else {
        const gone = await uninterrupted(() => removeModel(name));
        removed.push(gone);
        session.note(
          gone.freedBytes > 0
            ? `Removed ${name}, which frees ${formatBytes(gone.freedBytes)}.`
            : `residprobe holds no copy of ${name}.`,
        );
      }
    }
    const result = {
      command: "models",
      folder: modelsFolder(),
      models: await listModels(),
      pulled,
      removed,
    };
    await deliver(result);
  },
});
