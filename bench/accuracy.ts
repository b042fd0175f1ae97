import { readNpy } from "../dist/formats/npy.js";
import { quantile } from "../dist/stats/index.js";
import { extract } from "./extraction.ts";
import { peer, saveJson, scratch } from "./measure.ts";
import { heading, row } from "./table.ts";
import { FAMILIES } from "./workloads.ts";

const MODELS = [
  ...FAMILIES,
  { name: "distilgpt2", repository: "distilbert/distilgpt2", bos: true },
  { name: "pythia-70m", repository: "EleutherAI/pythia-70m", bos: false },
];
const PRECISIONS = ["q16", "q8", "f32"];

/** Each vector's distance from its reference, as a share of the reference's length. */
function errors(actual: Float32Array, expected: Float32Array, width: number): number[] {
  return Array.from({ length: expected.length / width }, (_, index) => {
    const reference = expected.subarray(index * width, (index + 1) * width);
    const difference = reference.map((value, i) => value - actual[index * width + i]);
    return Math.hypot(...difference) / Math.hypot(...reference);
  });
}

export async function accuracy(prompts: string[]): Promise<void> {
  heading("Distance from transformers in float32: median / worst", ["model", ...PRECISIONS]);
  for (const { name, repository, bos } of MODELS) {
    const args = ["transformers", repository, saveJson("prompts.json", prompts), "--runs", "0"];
    peer("extract.py", [...args, "--out", scratch("peer.npy"), ...(bos ? ["--bos"] : [])]);
    const expected = await readNpy(scratch("peer.npy"));
    const cells = [name];
    for (const precision of PRECISIONS) {
      extract(prompts, name, 1, "--precision", precision);
      const found = errors(
        (await readNpy(scratch("out.npy"))).values,
        expected.values,
        expected.shape[2],
      );
      const show = (share: number): string =>
        precision === "f32" ? share.toExponential(0) : `${(100 * share).toFixed(2)}%`;
      cells.push(`${show(quantile(found, 0.5))} / ${show(quantile(found, 1))}`);
    }
    row(cells);
  }
}
