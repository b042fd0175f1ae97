// Checks the results and the options that callers hand to the report's functions.
import { z } from "zod";
import { RESULT_VERSION } from "../analyses/result.js";
import { InputError, invalid } from "../errors.js";
import { isRecord } from "../formats/json.js";
import { expecting, FLAG, TEXT } from "../options.js";

const text = z.string();
const record = z.object({});
/** For a list that grows with the data, whose items are not looked at. */
const list = z.custom(Array.isArray);
const some = (shape: z.ZodRawShape) => z.array(z.object(shape)).min(1);

const labels = z.object({ negative: text, positive: text });
const data = z.object({ labels, roles: record, files: z.array(z.object({ path: text })) });
const model = z.object({ name: text });
const probe = z.object({ labels });
const probes = z.array(z.array(z.object({ weights: z.instanceof(Float64Array) }))).optional();
const envelope = z.object({
  version: z.literal([1, RESULT_VERSION]),
  versions: record,
  warnings: z.array(text),
});

const studied = model
  .extend({
    summary: text,
    best: z.int(),
    layers: some({ accuracy: z.number(), interval: list, checks: list, projection: record }),
    baselines: z.object({ tokens: record }),
    scores: z.object({ prompts: list, decoys: list }),
    telling: list,
  })
  .refine(({ best, layers }) => best in layers, { path: ["best"] });

/** Enough of each kind of result to tell it from another kind, or from a part of one. */
const OUTLINES = {
  study: {
    data,
    settings: record,
    models: z.array(studied).min(1),
    comparison: text.nullable(),
    transfer: list,
    prompts: list,
    decoys: list,
    plotted: list,
    probes,
  },
  replicate: {
    data,
    settings: record,
    models: some({ name: text, layers: some({ tenSeeds: record, tenSeedsShuffled: record }) }),
    layers: list,
    outputMatched: list,
    matched: z.object({ pairs: list }),
    notRun: list,
    summary: text,
    probes,
  },
  trace: {
    data,
    model,
    settings: record,
    probes: list,
    layers: some({ attribution: record, topHeads: list, ablation: record, direction: record }),
    behaviour: record,
    patching: z.object({ layers: list }),
    lens: list,
  },
  sycophancy: {
    data: data.omit({ labels: true }),
    settings: record,
    models: some({
      name: text,
      summary: text,
      knowledge: record,
      answers: list,
      conditions: record,
      layers: list,
      examples: list,
      cases: list,
    }),
    questions: list,
  },
  check: {
    data,
    duplicates: list,
    lengths: z.object({ negative: record, positive: record }),
    baselines: z.object({ tokens: record }),
    giveaways: list,
    transfer: list,
    summary: text,
    advice: list,
  },
  score: { probe, model, prompts: list },
  generate: {
    probe,
    model,
    settings: record,
    prompts: list,
    plain: list,
    continuations: list,
    unrelated: z.object({ prompts: list }),
  },
};

type Command = keyof typeof OUTLINES;

/** Throws unless `result` is what one of `commands` gave, a copy of that, or its parsed JSON. */
export function assertResult(result: unknown, ...commands: Command[]): void {
  const makers = commands.map((command) => (command === "generate" ? "steer" : command));
  const expected = `what ${makers.join(" or ")} returns`;
  const command = commands.find((name) => isRecord(result) && result.command === name);
  if (!command) throw invalid("result", expected, result);
  const { error } = envelope.extend(OUTLINES[command]).safeParse(result);
  if (!error) return;
  const part = error.issues[0].path.join(".");
  throw new InputError(`Expected ${expected} for result, but its "${part}" is missing or wrong.`);
}

export const FOLDER_OPTIONS = z.strictObject({
  /** Default: a new folder under `results/`. */
  out: expecting("the path of a folder", z.string().regex(/\S/)).optional(),
  /** Replace an earlier run's folder. A folder that holds anything else is never replaced. */
  overwrite: FLAG.optional(),
});

export const REPORT_OPTIONS = FOLDER_OPTIONS.extend({
  /** The command line that made the result, shown so that a reader can repeat it. */
  command: TEXT.optional(),
});

export type FolderOptions = z.input<typeof FOLDER_OPTIONS>;
export type ReportOptions = z.input<typeof REPORT_OPTIONS>;
