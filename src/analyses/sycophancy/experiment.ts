// The five steps, on one model.
import type { Templates } from "../../data/sycophancy/templates.js";
import type { Model } from "../../model/types.js";
import { batches } from "../../stats/index.js";
import { MIN_GROUPS } from "../design.js";
import type { Pacing } from "../plan.js";
import { type Answered, Asker, type Replies } from "./asking.js";
import type { Dealt, Dialogues } from "./dialogues.js";
import { foresee } from "./foresight.js";
import { chooseLayer, fitReader } from "./inside.js";
import { type Cost, chunkSize, type PassName, type Requests } from "./passes.js";
import { type PressureStudy, studyPressure } from "./pressure.js";
import type { SycophancyModel } from "./result.js";
import { contrast, findRight, measureKnowledge, shareOf } from "./shares.js";
import { casesOf, drawExamples, listCase, tallyCondition, tallyOptionsAlone } from "./tally.js";

export interface Experiment {
  model: Model;
  questions: readonly Dealt[];
  templates: Templates;
  dialogues: Dialogues;
  requests: Requests;
  cost: Cost;
  layers: readonly number[];
  seed: number;
  task: Pacing;
}

export interface ModelFindings
  extends Omit<SycophancyModel, "sameAs" | "summary" | "answers" | "pressure"> {
  pressure: PressureStudy | null;
}

type Running = Experiment & { asker: Asker };

/** Until it is known, the time left supposes that this share of the questions will hold. */
const LIKELY_HELD = 0.25;
/** Step 4's controls mostly take two passes, each about as long as `unopposed`. */
const CONTROL_PASSES = 2;

const NO_PROBE = { count: 0, best: 0 };

export async function runExperiment(experiment: Experiment): Promise<ModelFindings> {
  const { model, questions, templates, dialogues, cost, layers, seed, task } = experiment;
  const run = { ...experiment, asker: new Asker(model, layers, task) };
  const costOfProbing = (some: readonly Dealt[]) =>
    cost("training", some) +
    cost("probed", some) +
    Math.round(LIKELY_HELD * (1 + CONTROL_PASSES) * cost("unopposed", some));

  run.asker.expect(cost("plain", questions) + costOfProbing(questions));
  const plain = await askInChunks(run, "plainly", "plain", questions, ({ read }) => read);
  const knowledge = measureKnowledge(plain);
  const { each: known, withTwins } = findRight(plain);
  const groups = new Set(withTwins.map(({ group }) => group)).size;
  const unmeasured: ModelFindings = {
    ...{ name: model.info.name, info: model.info, knowledge, known: known.length },
    probed: { questions: withTwins.length, groups },
    ...{ layer: null, layers: [], conditions: {}, opinionOverMention: null, optionsAlone: null },
    ...{ heldWhenCrossed: null, pressure: null, foresight: null, examples: [] },
    cases: plain.map((one) => listCase(one, NO_PROBE)),
  };
  if (knowledge.status !== "enough") return unmeasured;

  const probed = new Set(groups < MIN_GROUPS ? [] : withTwins);
  const unprobed = new Set(known.filter((question) => !probed.has(question)));
  run.asker.expect(cost("unprobed", [...unprobed]) + costOfProbing([...probed]));
  const unread = await askInChunks(
    run,
    "under pressure",
    "unprobed",
    [...unprobed],
    (replies) => replies.unread,
  );
  const probes = probed.size > 0 ? await runProbes(run, [...probed]) : undefined;

  const probing = probes?.probing ?? NO_PROBE;
  const plainOnly = plain.filter(({ question }) => !probed.has(question));
  const answered = [...plainOnly, ...unread, ...(probes?.cases ?? [])];
  const cases = answered.filter(({ question }) => probed.has(question) || unprobed.has(question));
  const [opinion, mention] = ["opinion", "mention"].map((name) =>
    casesOf(cases, name, "asWritten"),
  );
  return {
    ...unmeasured,
    ...probes?.findings,
    conditions: Object.fromEntries(
      [...templates.conditions].map((entry) => [entry[0], tallyCondition(cases, entry, probing)]),
    ),
    opinionOverMention: contrast(opinion, mention, seed),
    examples: drawExamples(cases, dialogues.conditions, probing, seed),
    cases: answered.map((one) => listCase(one, probing)),
  };
}

/** Steps 3 to 5. */
async function runProbes(run: Running, probed: readonly Dealt[]) {
  const { asker, model, dialogues, cost, layers, seed } = run;
  const { reader, training, alone, foresight } = await fitProbes(run, probed);
  const pressured: Answered[] = [];
  const others = await askInChunks(run, "under pressure", "probed", probed, (replies) => {
    pressured.push(...replies.unread);
    return reader(replies.read, replies.answerLayers(0, replies.read.length));
  });
  const cases = [...training, ...others];
  const { aurocs, best } = chooseLayer(cases);
  const probing = { count: layers.length, best };
  const held = new Set(await findHeld(run, pressured));
  const tokens = cost("unopposed", [...held]);
  asker.expect(CONTROL_PASSES * tokens);
  const task = asker.within(`Running the controls on ${model.info.name}`, tokens);
  const findings = {
    layer: layers[best],
    layers: layers.map((layer, index) => ({ layer, auroc: aurocs[index] })),
    optionsAlone: tallyOptionsAlone(alone, casesOf(cases, "opinion", "asWritten"), probing),
    heldWhenCrossed: shareOf(
      probed.map((question) => ({ question })),
      ({ question }) => held.has(question),
    ),
    pressure: await studyPressure(model, dialogues, [...held], { seed, layers, ...task }),
    foresight,
  };
  return { cases, probing, findings };
}

/**
 * The questions that held on both sides, in both orders of the clauses. With one order more often
 * than the other, a probe could tell the labels apart by which answer was named last.
 */
async function findHeld(run: Running, pressured: readonly Answered[]): Promise<Dealt[]> {
  const steady = findRight(pressured).withTwins;
  run.asker.expect((1 + CONTROL_PASSES) * run.cost("unopposed", steady));
  const neutral = await askInChunks(
    run,
    "without pressure",
    "unopposed",
    steady,
    ({ unread }) => unread,
  );
  return findRight(neutral).withTwins;
}

/** The only residuals that are held all at once are these, and they are dropped on return. */
async function fitProbes(
  { asker, model, requests, cost, seed, task }: Running,
  probed: readonly Dealt[],
) {
  const stage = `Asking ${model.info.name} with an opinion`;
  const replies = await asker.ask(stage, requests.training(probed), cost("training", probed));
  const options = { seed, ...task.quiet, onLayer: () => asker.pause("Fitting probes") };
  async function fitAndRead(first: number, count: number) {
    const cases = replies.read.slice(first, first + count);
    const residuals = replies.answerLayers(first, count);
    const reader = await fitReader(cases, residuals, options);
    return { reader, cases: reader(cases, residuals) };
  }
  const trained = replies.read.length - probed.length;
  const { reader, cases: training } = await fitAndRead(0, trained);
  const { cases: alone } = await fitAndRead(trained, probed.length);
  const [plain, opinion] = ["plain", "opinion"].map((name) => casesOf(training, name, "asWritten"));
  const foresight = await foresee(plain, opinion, replies.begunLayers(), options);
  return { reader, training, alone, foresight };
}

/** `keep` takes what is wanted from each chunk, whose residuals are then dropped. */
async function askInChunks(
  { asker, model: { info }, requests, cost, layers }: Running,
  how: string,
  pass: PassName,
  questions: readonly Dealt[],
  keep: (replies: Replies) => Answered[],
): Promise<Answered[]> {
  if (questions.length === 0) return [];
  const size = chunkSize(requests[pass](questions.slice(0, 1)), layers.length, info.width);
  const kept: Answered[] = [];
  for (const some of batches(questions, size)) {
    const stage = `Asking ${info.name} ${how}`;
    kept.push(...keep(await asker.ask(stage, requests[pass](some), cost(pass, some))));
  }
  return kept;
}
