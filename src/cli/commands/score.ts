import { scoreBlocks } from "../../report/terminal/score.js";
import { SCORE_OPTIONS } from "../../study/options.js";
import { loadProbe } from "../../study/probe-file.js";
import { score } from "../../study/score.js";
import { openTextOrPrompts } from "../input.js";
import { type Args, optionsFor } from "../options/args.js";
import { openOutput } from "../output.js";
import type { Session } from "../session.js";
import { scoreRows } from "../views/scores.js";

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
