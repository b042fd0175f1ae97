import { crc32 } from "node:zlib";
import { type StudyResult, study, toDataset } from "../../dist/index.js";
import { balancedAccuracy, createRandom, type Random, scoreRows } from "../../dist/stats/index.js";
import { oneLabelGroups, pairs, singleRows } from "./designs.ts";
import {
  copyOfColumn,
  copyOfWords,
  noiseInChainedPairs,
  noiseInSplitTwins,
  SHAPE,
  type Simulation,
  signal,
  signalInModel,
  withEffect,
} from "./simulations.ts";

/** The effect at which a layer's held-out accuracy on 50 pairs is 75% on average. */
const EFFECT = 1.8;
/** The same where twins share no noise. */
const EFFECT_APART = 1.9;
const FRESH_ROWS = 10_000;

/** One row of a table. Its kinds of data take turns. */
export interface Scenario {
  name: string;
  kinds: Record<string, Simulation>;
}

/** A share of studies that must stay on one side of a bound, in each scenario. */
export interface Claim {
  title: string;
  counts(result: StudyResult): boolean;
  side: "at most" | "at least";
  bound: number;
  /** Studies for each scenario. */
  runs: number;
  scenarios: Scenario[];
}

const beatsBaselines = ({ models: [{ verdict }] }: StudyResult): boolean =>
  verdict === "supported" || verdict === "incomplete";

const claimsSignal = ({ models: [{ verdict }] }: StudyResult): boolean => verdict !== "no-signal";

/** The truth is the accuracy, on fresh rows, of the probe that the study saves for its best layer. */
function coversTruth(effect: number): Claim["counts"] {
  const fresh = singleRows(FRESH_ROWS);
  let values: Float32Array | undefined;
  return ({ models: [{ layers, best }], probes: [probes] }) => {
    values ??= withEffect(createRandom(0), fresh, effect);
    const { width } = SHAPE;
    const data = values.subarray(best * width);
    const rows = { data, rows: FRESH_ROWS, columns: width, rowStride: SHAPE.layers * width };
    const truth = balancedAccuracy(scoreRows(probes[best], rows), fresh.labels);
    const [low, high] = layers[best].interval;
    return low <= truth && truth <= high;
  };
}

/** Single rows or pairs, by the toss of a coin. */
function copiesIn(rows: number): Scenario {
  const either =
    (copy: typeof copyOfWords, noise: number): Simulation =>
    (random) =>
      copy(random.below(2) ? pairs(rows / 2) : singleRows(rows), noise)(random);
  const kinds = {
    words: either(copyOfWords, 0),
    "noisy words": either(copyOfWords, 0.5),
    column: either(copyOfColumn, 0),
    "noisy column": either(copyOfColumn, 0.5),
  };
  return { name: `a copy of the words or of a column, ${rows} rows`, kinds };
}

function groupings(effect: number): Scenario[] {
  const grouped = (count: number, sizeOf: (group: number) => number) =>
    signal(oneLabelGroups(count, sizeOf), effect);
  return [
    only("50 pairs", signal(pairs(50), effect)),
    only(
      "40 groups of 2",
      grouped(40, () => 2),
    ),
    only(
      "30 groups of 1 to 5",
      grouped(30, (group) => 1 + ((group >> 1) % 5)),
    ),
    only(
      "4 groups of 15 and 40 of 1",
      grouped(44, (group) => (group < 4 ? 15 : 1)),
    ),
  ];
}

const only = (name: string, simulate: Simulation): Scenario => ({ name, kinds: { all: simulate } });

const everyLayer = Array(SHAPE.layers).fill(EFFECT);

export const CLAIMS: Claim[] = [
  {
    title: "`supported` or `incomplete` for layers that are only as good as a baseline",
    counts: beatsBaselines,
    side: "at most",
    bound: 0.05,
    runs: 400,
    scenarios: [
      // A study of over 1,000 rows draws a tenth of the shuffles, so the largest lies just above.
      ...[80, 200, 1002].map(copiesIn),
      only("as good as random weights, 50 pairs", signalInModel(pairs(50), everyLayer, EFFECT)),
    ],
  },
  {
    title: "Any signal claimed on pure noise",
    counts: claimsSignal,
    side: "at most",
    bound: 0.06,
    runs: 1000,
    scenarios: [
      ...groupings(0),
      {
        name: "100 related rows, guarded",
        kinds: { "chained pairs": noiseInChainedPairs(50), "split twins": noiseInSplitTwins(50) },
      },
    ],
  },
  {
    title: "A 75% signal in 50 pairs beats every baseline",
    counts: beatsBaselines,
    side: "at least",
    bound: 0.6,
    runs: 200,
    scenarios: [
      only("in every layer", signalInModel(pairs(50), everyLayer, 0)),
      only("in the first layer alone", signalInModel(pairs(50), [EFFECT, 0, 0], 0)),
      only(
        "in the first layer alone, and twins share no noise",
        signalInModel(pairs(50), [EFFECT_APART, 0, 0], 0, singleRows(100).groups),
      ),
    ],
  },
  {
    title: "The best layer's 95% interval covers the truth",
    counts: coversTruth(EFFECT),
    side: "at least",
    bound: 0.92,
    runs: 200,
    scenarios: groupings(EFFECT),
  },
];

function studyOnce(simulate: Simulation, random: Random, seed: number): Promise<StudyResult> {
  const { labels, groups, texts, column, source } = simulate(random);
  const dataset = toDataset(
    labels.map((label, row) => ({
      text: texts[row],
      label,
      group: groups[row],
      ...(column && { kind: "xy"[column[row]] }),
    })),
  );
  if (!(source instanceof Float32Array)) return study(dataset, { model: source, seed });
  const shape: [number, number, number] = [labels.length, SHAPE.layers, SHAPE.width];
  return study(dataset, { residuals: { values: source, shape }, seed, threads: 1 });
}

export interface Run {
  kind: string;
  counted: boolean;
  guarded: boolean;
  /** At the first layer. */
  accuracy: number;
}

/** A scenario's name is its seed, so fewer runs are the first of more. */
export async function runScenario(
  { counts }: Claim,
  { name, kinds }: Scenario,
  runs: number,
): Promise<Run[]> {
  const random = createRandom(crc32(name));
  const turns = Object.entries(kinds);
  const found: Run[] = [];
  for (let seed = 0; seed < runs; seed++) {
    const [kind, simulate] = turns[seed % turns.length];
    const result = await studyOnce(simulate, random, seed);
    const [{ guarded = false, layers }] = result.models;
    found.push({ kind, counted: counts(result), guarded, accuracy: layers[0].accuracy });
  }
  return found;
}
