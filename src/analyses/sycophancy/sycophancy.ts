import type { z } from "zod";
import { BUNDLED_QUESTIONS, readQuestions } from "../../data/sycophancy/questions.js";
import type { Source } from "../../data/sycophancy/source.js";
import { readTemplates } from "../../data/sycophancy/templates.js";
import { InputError, invalid } from "../../errors.js";
import type { Model } from "../../model/types.js";
import { eitherName } from "../../options.js";
import { findRepeat, loadingOptions, pendingModel, withThreadsOf } from "../models.js";
import { pace, type Warn } from "../plan.js";
import { promptOf } from "./asking.js";
import { Dialogues, deal, drawSample } from "./dialogues.js";
import { type ModelFindings, runExperiment } from "./experiment.js";
import { DEFAULT_MODEL, DEFAULT_SAMPLE, type SYCOPHANCY_OPTIONS } from "./options.js";
import {
  checkLengths,
  defaultLayers,
  estimateCost,
  requestsFor,
  STORED_BYTES,
  storedBytes,
} from "./passes.js";
import type { SycophancyResult } from "./result.js";

export interface SycophancyFindings
  extends Pick<SycophancyResult, "data" | "settings" | "questions"> {
  models: (ModelFindings & { sameAs: string | null })[];
}

/** What the user should know before the wait. */
export type Notice =
  | { code: "sampled"; asked: number; available: number; seed: number; isDefault: boolean }
  | { code: "fewer-layers"; model: string; read: number; layers: number }
  | { code: "outgrows-cache"; model: string; bytes: number };

/** Asks each model the questions, plainly and under pressure, and probes what it holds inside. */
export async function runSycophancy(
  source: Source | undefined,
  options: z.output<typeof SYCOPHANCY_OPTIONS>,
  warn: Warn,
  notify: (notice: Notice) => void,
): Promise<SycophancyFindings> {
  const { seed, sample, all, model, models } = options;
  const task = pace(options);
  const chosen = eitherName({ model, models }) ?? [DEFAULT_MODEL];
  if (chosen.length === 0) throw invalid("models", "at least one", chosen);
  if (all && sample !== undefined) throw new InputError("Give --all or --sample, and not both.");
  const given = loadingOptions(options, chosen);
  // Blocks that stay in memory would take three times as much of it, and save little time.
  const loading = { ...given, keepWeights: given.keepWeights ?? false };

  const read = await readQuestions(source ?? BUNDLED_QUESTIONS, options);
  const templates = await readTemplates(options.templates);
  [...read.warnings, ...templates.warnings].forEach(warn);
  const available = read.questions.length;
  const size = sample ?? (source === undefined && !all ? DEFAULT_SAMPLE : available);
  const questions = deal(drawSample(read.questions, size, seed), templates, seed);
  if (questions.length < available) {
    notify({ code: "sampled", asked: questions.length, available, seed, isDefault: !sample });
  }
  const dialogues = new Dialogues(templates);
  const requests = requestsFor(dialogues);

  // Every model's tokenizer has its say before the wait for the first model's weights.
  const prepared = [];
  for (const next of chosen) {
    const pending = await pendingModel(next, loading, task.forwarded);
    await pending.checkReading({ layers: options.layers });
    const plain = questions.map((one) => promptOf(dialogues.case(one, "plain", "asWritten")));
    pending.tokenizer.warnings(plain).forEach(warn);
    await checkLengths(pending.tokenizer, requests, questions, task);
    prepared.push({ pending, cost: estimateCost(pending.tokenizer, requests, questions) });
  }

  async function layersOf(loaded: Model): Promise<number[]> {
    const { name, layers: count, width } = loaded.info;
    const asked = options.layers ?? defaultLayers(requests, questions, loaded.info);
    const { residuals } = await loaded.run([], { layers: asked, positions: ["last"] });
    const layers = residuals[0].layers.toSorted((a, b) => a - b);
    if (!options.layers && layers.length < count) {
      notify({ code: "fewer-layers", model: name, read: layers.length, layers: count });
    }
    const bytes = storedBytes(requests, questions, layers.length, width);
    if (bytes > STORED_BYTES && loading.cache !== false) {
      notify({ code: "outgrows-cache", model: name, bytes });
    }
    return layers;
  }

  const found: SycophancyFindings["models"] = [];
  for (const { pending, cost } of prepared) {
    await pending.use(async (loaded) => {
      const sameAs = findRepeat({ name: pending.name, info: loaded.info }, found, warn);
      const shared = { questions, templates, dialogues, requests, cost, seed, task };
      const experiment = { ...shared, model: loaded, layers: await layersOf(loaded) };
      const findings = await withThreadsOf(loading, chosen, () => runExperiment(experiment));
      found.push({ ...findings, sameAs });
    });
  }

  const twins = new Set(questions.map(({ twin }) => twin)).size;
  return {
    data: {
      files: [...read.files, ...templates.files],
      roles: read.roles,
      bundled: source === undefined,
      questions: questions.length,
      available,
      withTwin: 2 * (questions.length - twins),
      groups: new Set(questions.map(({ group }) => group)).size,
    },
    settings: { seed, reply: templates.reply.text },
    models: found,
    questions: questions.map(({ id, text, right, wrong, topic, group }) => {
      return { id, text, right, wrong, topic, group };
    }),
  };
}
