import { InputError } from "../../errors.js";
import { pullModel } from "../../hub/index.js";
import { listModels, removeModel } from "../../hub/inventory.js";
import { modelsFolder } from "../../hub/store.js";
import { oneOf, parse } from "../../options.js";
import { formatModels } from "../../report/terminal/models.js";
import { formatBytes } from "../../wording/units.js";
import { openOutput } from "../files/output.js";
import type { Args } from "../options/args.js";
import { uninterrupted } from "../terminal/interrupt.js";
import type { Session } from "../terminal/session.js";

export async function run(args: Args, session: Session): Promise<void> {
  const [typed = "list", ...names] = args.operands;
  const action = parse(oneOf(["list", "pull", "remove"]), typed, "models");
  if (action === "list" && names.length > 0) throw new InputError("models list takes no name.");
  if (action !== "list" && names.length === 0) {
    throw new InputError(`Name a model, as in: residprobe models ${action} gpt2`);
  }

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
}
