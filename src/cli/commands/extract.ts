import { digestOf, residualFormat, saveResiduals } from "../../artifacts/residuals.js";
import { InputError } from "../../errors.js";
import { EXTRACT_OPTIONS } from "../../model/options.js";
import { checkOutFile, saveOutFile } from "../files/destination.js";
import { openPrompts } from "../files/input.js";
import { printAnswer } from "../files/output.js";
import { openModel } from "../model.js";
import { type Args, optionsFor } from "../options/args.js";
import type { Session } from "../terminal/session.js";

export async function run(args: Args, session: Session): Promise<void> {
  const { out } = args;
  if (out === undefined) {
    throw new InputError("extract needs --out FILE.npy or --out FILE.safetensors.");
  }
  const withModel = openModel(args, session, { keepWeights: false });
  const options = optionsFor(EXTRACT_OPTIONS, args);
  residualFormat(out);
  checkOutFile(args);

  const input = await openPrompts(args.operands[0], args, session);
  const { prompts } = input;
  const { residuals, model, warnings } = await withModel(input, async (loaded) => ({
    residuals: await loaded.extract(prompts, { ...options, ...session.task }),
    model: loaded.info,
  }));
  const ids = prompts.map(({ id }) => id);
  const origin = { ids, digests: prompts.map(digestOf), model };
  await saveOutFile({ ...args, out }, (path) => saveResiduals(path, residuals, origin));

  const { values: _, ...settings } = residuals;
  const { shape, site, position, center } = settings;
  const text =
    `Wrote ${out}: float32 [${shape.join(", ")}], as [prompt, layer, width].\n` +
    `Read from ${model.name} at ${site}, position ${position}, ${center ? "centred" : "raw"}.`;
  printAnswer(args, session, { command: "extract", warnings, out, model, ...settings, ids }, text);
}
