import { InputError } from "../../errors.js";
import type { SteerResult } from "../../study/steering.js";
import { type Args, defineCommand } from "../command.js";
import { PROMPT_OPTIONS } from "../options/data.js";
import { MODEL_OPTIONS, modelOptions, ONE_MODEL, refuseReadOptions } from "../options/model.js";
import { TABLE_OPTIONS } from "../options/output.js";
import { STRENGTH_OPTION } from "../options/steering.js";
import { decimal, wholeNumber } from "../options/values.js";
import type { Session } from "../session.js";

const OPTIONS = {
  ...TABLE_OPTIONS,
  tokens: { type: "string", describe: "The length of each continuation (default: 15)" },
  steer: { type: "string", describe: "A saved probe, whose direction is added to the stream" },
  ...STRENGTH_OPTION,
  "project-out": { type: "boolean", describe: "Take that direction out of the stream instead" },
  ...ONE_MODEL,
  ...MODEL_OPTIONS,
  ...PROMPT_OPTIONS,
} as const;

type GenerateArgs = Args<typeof OPTIONS>;

export const generateCommand = defineCommand({
  name: "generate",
  operands: ["TEXT|DATA"],
  summary: "Continue prompts greedily, or steer them with a probe",
  examples: [
    '"The capital of France is" --tokens 5',
    "prompts.txt --steer my-study/probes/gpt2-best.safetensors --strength -0.3",
  ],
  options: OPTIONS,
  refused: refuseReadOptions("it reads no residuals, and a probe records where to steer."),
  run: (args, session) =>
    args.steer === undefined ? runPlain(args, session) : runSteered(args.steer, args, session),
});

async function runPlain(args: GenerateArgs, session: Session): Promise<void> {
  const unused = ["strength", "project-out"].find((key) => key in args);
  if (unused) throw new InputError(`--${unused} needs a probe to steer by. Add --steer PROBE.`);
  const tokens = wholeNumber("--tokens", args.tokens);
  const loading = { ...modelOptions(args), keepWeights: false };
  const { openTextOrPrompts } = await import("../input.js");
  const { openOutput } = await import("../output.js");
  const { continuationRows, formatContinuations } = await import("../views/continuations.js");
  const { withModel } = await import("../../study/models.js");

  const deliver = openOutput(args, session, { text: formatContinuations, rows: continuationRows });
  const { prompts, warnings } = await openTextOrPrompts(args.operands[0], args, session);
  const result = await withModel(args.model ?? "gpt2", loading, session.task, async (model) => ({
    command: "generate",
    warnings,
    model: model.info,
    ids: prompts.map(({ id }) => id),
    prompts: prompts.map(({ text }) => text),
    continuations: await model.generate(prompts, { tokens, ...session.task }),
  }));
  await deliver(result);
}

async function runSteered(path: string, args: GenerateArgs, session: Session): Promise<void> {
  const options = {
    model: args.model,
    modelOptions: modelOptions(args),
    tokens: wholeNumber("--tokens", args.tokens),
    strength: decimal("--strength", args.strength),
    projectOut: args["project-out"],
  };
  const { openTextOrPrompts } = await import("../input.js");
  const { openOutput } = await import("../output.js");
  const { continuationRows } = await import("../views/continuations.js");
  const { formatSteering } = await import("../../report/terminal/steering.js");
  const { loadProbe } = await import("../../study/probe-file.js");
  const { steer } = await import("../../study/steering.js");

  const deliver = openOutput<SteerResult & { ids: string[] }>(args, session, {
    text: formatSteering,
    rows: continuationRows,
  });
  const probe = await loadProbe(path);
  const { prompts, warnings } = await openTextOrPrompts(args.operands[0], args, session);
  const result = await steer(probe, prompts, { ...options, ...session.task });
  const ids = prompts.map(({ id }) => id);
  await deliver({ ...result, ids, warnings: [...warnings, ...result.warnings] });
}
