import type { ScoreResult } from "../../study/result.js";
import { defineCommand } from "../command.js";
import { PROMPT_OPTIONS } from "../options/data.js";
import {
  FIXED_READ_OPTIONS,
  modelOptions,
  PROBE_MODEL_OPTIONS,
  requireReading,
} from "../options/model.js";
import { TABLE_OPTIONS } from "../options/output.js";

export const scoreCommand = defineCommand({
  name: "score",
  operands: ["PROBE", "TEXT|DATA"],
  summary: "Apply a saved probe to new text, whole or token by token",
  examples: [
    'my-study/probes/gpt2-best.safetensors "We all agree. Is it wise?" --by-token',
    "my-study/probes/gpt2-best.safetensors prompts.txt --out scores.csv",
  ],
  options: {
    ...TABLE_OPTIONS,
    "by-token": { type: "boolean", describe: "Also score each token" },
    ...PROBE_MODEL_OPTIONS,
    ...FIXED_READ_OPTIONS,
    ...PROMPT_OPTIONS,
  },

  async run(args, session) {
    const byToken = args["by-token"] === true;
    const options = {
      byToken,
      model: args.model,
      // Scoring by token takes a second pass.
      modelOptions: { ...modelOptions(args), keepWeights: byToken },
    };
    const { openTextOrPrompts } = await import("../input.js");
    const { openOutput } = await import("../output.js");
    const { formatScore } = await import("../../report/terminal/score.js");
    const { loadProbe } = await import("../../study/probe-file.js");
    const { score } = await import("../../study/score.js");

    const deliver = openOutput(args, session, { text: formatScore, rows });
    const probe = await loadProbe(args.operands[0]);
    requireReading(args, { ...probe, layers: [probe.layer] }, "This probe");
    const { prompts, warnings } = await openTextOrPrompts(args.operands[1], args, session);
    const result = await score(probe, prompts, { ...options, ...session.task });
    await deliver({ ...result, warnings: [...warnings, ...result.warnings] });
  },
});

function rows({ prompts }: ScoreResult) {
  return prompts.flatMap(({ tokens, ...prompt }) => {
    if (!tokens) return [prompt];
    return tokens.map((token) => ({ ...prompt, token: token.text, tokenScore: token.score }));
  });
}
