import { InputError } from "../../errors.js";
import { CONTROL_VECTOR_OPTIONS } from "../../study/options.js";
import { loadProbe } from "../../study/probe-file.js";
import { saveControlVector } from "../../study/steering/control-vector.js";
import { checkOutFile, saveOutFile } from "../destination.js";
import { type Args, optionsFor } from "../options/args.js";
import { printAnswer } from "../output.js";
import type { Session } from "../session.js";

export async function run(args: Args, session: Session): Promise<void> {
  const { out } = args;
  if (!out?.toLowerCase().endsWith(".gguf")) throw new InputError("export needs --out FILE.gguf.");
  const options = { ...optionsFor(CONTROL_VECTOR_OPTIONS, args), keepWeights: false };
  checkOutFile(args);

  const probe = await loadProbe(args.operands[0]);
  await saveOutFile({ ...args, out }, (path, signal) =>
    saveControlVector(path, probe, { ...options, ...session.task, signal }),
  );
  const { weights: _weights, bias: _bias, ...settings } = probe;
  const text = `Wrote ${out}. Pass it to llama.cpp as --control-vector.`;
  printAnswer(args, session, { command: "export", out, probe: settings }, text);
}
