import { writeNpy } from "../dist/formats/npy.js";
import { loadModel } from "../dist/index.js";
import {
  assignFolds,
  balancedAccuracy,
  createProbe,
  drawShuffles,
  prepareFeatures,
  shuffleTest,
  twoLabels,
} from "../dist/stats/index.js";
import { peer, saveJson, scratch, warmSeconds } from "./measure.ts";
import { heading, row, time, versus } from "./table.ts";
import { randomPrompts, repeat } from "./workloads.ts";

const LAYER = 5;
const TRANSFER_VALUES = 6;

/** Pairs of 20 words whose twins differ in one, a little before the end. */
function twinPrompts(rows: number): string[] {
  const cues = [
    ["said", "saw", "asked", "heard"],
    ["said", "told", "urged", "insisted"],
  ];
  return randomPrompts(repeat(rows / 2, 20)).flatMap((text, pair) =>
    cues.map((words, label) =>
      text
        .split(" ")
        .with(15, words[(pair + label) % 4])
        .join(" "),
    ),
  );
}

/** One layer of GPT-2's residuals: the main folds and a transfer check, and for us the shuffles too. */
export async function probes(): Promise<void> {
  const columns = [
    "rows",
    "probes",
    "accuracy",
    "probes and shuffle test",
    "extraction, per layer",
  ];
  heading("One layer's probes: residprobe / scikit-learn", columns);
  const model = await loadModel("gpt2", { cache: false });
  await model.extract(["Load the weights."]);
  for (const rows of [100, 2000, 20_000]) {
    const started = performance.now();
    const { values } = await model.extract(twinPrompts(rows), { layers: [LAYER] });
    const extraction = (performance.now() - started) / 1000 / (LAYER + 1);

    const labels = repeat(rows, 0).map((_, i) => i % 2);
    const groups = labels.map((_, i) => i >> 1);
    const folds = [...assignFolds(labels, groups, 0).ofRow];
    const foldSets = [folds, groups.map((group) => (group >> 2) % TRANSFER_VALUES)];
    const shuffles = drawShuffles(labels, groups, folds, { seed: 0 });
    let accuracy = 0;
    const probeLayer = async (shuffled: boolean): Promise<void> => {
      const features = prepareFeatures({ data: values, rows, columns: model.info.width });
      const probe = createProbe("logistic", features, twoLabels(labels));
      accuracy = balancedAccuracy((await probe.heldOut(folds)).scores, labels);
      await probe.heldOut(foldSets[1]);
      if (shuffled) await shuffleTest(features, shuffles);
    };
    const runs = rows < 10_000 ? 3 : 1;
    const alone = await warmSeconds(() => probeLayer(false), runs);
    const withShuffles = await warmSeconds(() => probeLayer(true), runs);

    await writeNpy(scratch("features.npy"), [rows, model.info.width], values);
    const args = [scratch("features.npy"), saveJson("design.json", { labels, foldSets })];
    // NumPy's and SciPy's thread pools can fight, so the peer gets its better of two settings.
    const [theirs] = [
      peer("probes.py", args),
      peer("probes.py", args, { OMP_NUM_THREADS: "1" }),
    ].sort((a, b) => a.warmSeconds - b.warmSeconds);
    const accuracies = [accuracy, (theirs.result as number[])[0]].map((share) => share.toFixed(3));
    row([
      String(rows),
      versus(alone, theirs.warmSeconds),
      accuracies.join(" / "),
      time(withShuffles),
      time(extraction),
    ]);
  }
  model.dispose();
}
