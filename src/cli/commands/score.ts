import { SCORE_OPTIONS } from "../../analyses/options.js";
import { score } from "../../api/probes.js";
import { loadProbe } from "../../artifacts/probe.js";
import { scoreBlocks, scoreRows } from "../../report/terminal/score.js";
import { openTextOrPrompts } from "../files/input.js";
import { openOutput } from "../files/output.js";
import { type Args, optionsFor } from "../options/args.js";
import type { Session } from "../terminal/session.js";

export async function run(args: Args, session: Session): Promise<void> {
  const options = optionsFor(SCORE_OPTIONS, args);
  // Scoring by token takes a second pass.
  const keepWeights = options.byToken === true;
  const deliver = openOutput(args, session, { text: scoreBlocks, rows: scoreRows });
  const probe = await loadProbe(args.operands[0]);
  const { prompts, warnings } = await openTextOrPrompts(args.operands[1], args, session);
  const result = await score(probe, prompts, { ...options, keepWeights, ...session.task });
  await deliver({ ...result, warnings: [...warnings, ...result.warnings] });
}
