import { STEER_OPTIONS } from "../../analyses/options.js";
import type { SteerResult } from "../../analyses/steer/steer.js";
import { steer } from "../../api/probes.js";
import { loadProbe } from "../../artifacts/probe.js";
import { InputError } from "../../errors.js";
import { GENERATE_OPTIONS } from "../../model/options.js";
import { flagOf } from "../../options.js";
import {
  continuationRows,
  formatContinuations,
  steeringBlocks,
} from "../../report/terminal/generate.js";
import { openTextOrPrompts } from "../files/input.js";
import { openOutput } from "../files/output.js";
import { openModel } from "../model.js";
import { type Args, optionsFor } from "../options/args.js";
import type { Session } from "../terminal/session.js";

export async function run(args: Args, session: Session): Promise<void> {
  await (args.steer === undefined ? runPlain(args, session) : runSteered(args, session));
}

async function runPlain(args: Args, session: Session): Promise<void> {
  const unused = ["strength", "projectOut", "layers", "otherWeights"].find((key) => key in args);
  if (unused) {
    throw new InputError(
      `generate reads no residuals, so ${flagOf(unused)} needs a probe to steer by. Add --steer PROBE.`,
    );
  }
  const withModel = openModel(args, session, { keepWeights: false });
  const options = optionsFor(GENERATE_OPTIONS, args);
  const deliver = openOutput(args, session, { text: formatContinuations, rows: continuationRows });
  const input = await openTextOrPrompts(args.operands[0], args, session);
  const { prompts } = input;
  const result = await withModel(input, async (model) => ({
    model: model.info,
    ids: prompts.map(({ id }) => id),
    prompts: prompts.map(({ text }) => text),
    continuations: await model.generate(prompts, { ...options, ...session.task }),
  }));
  const answer = { command: "generate", ...result };
  await deliver(answer);
}

async function runSteered(args: Args, session: Session): Promise<void> {
  const options = optionsFor(STEER_OPTIONS, args);
  const deliver = openOutput<SteerResult & { ids: string[] }>(args, session, {
    text: steeringBlocks,
    rows: continuationRows,
  });
  const probe = await loadProbe(String(args.steer));
  const { prompts, warnings } = await openTextOrPrompts(args.operands[0], args, session);
  const result = await steer(probe, prompts, { ...options, ...session.task });
  const ids = prompts.map(({ id }) => id);
  await deliver({ ...result, ids, warnings: [...warnings, ...result.warnings] });
}
