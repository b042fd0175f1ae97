import { CONTROL_VECTOR_OPTIONS } from "../../analyses/options.js";
import { saveControlVector } from "../../analyses/steer/control-vector.js";
import { loadProbe } from "../../artifacts/probe.js";
import { InputError } from "../../errors.js";
import { checkOutFile, saveOutFile } from "../files/destination.js";
import { printAnswer } from "../files/output.js";
import { type Args, optionsFor } from "../options/args.js";
import type { Session } from "../terminal/session.js";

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
