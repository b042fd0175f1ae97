import type { BenchmarkResult } from "../../model/benchmark.js";
import { counted } from "../../wording/format.js";
import { blocks, definitions, paragraph, textTable } from "./layout.js";

const whole = (value: number): string => Math.round(value).toLocaleString("en");

export function formatBenchmark(result: BenchmarkResult): string {
  const { model, prompts, tokens, computedTokens, warmSeconds, firstSeconds } = result;
  const layers = result.layers.map(({ layer, milliseconds, tokensPerSecond, gops }) => [
    String(layer),
    milliseconds.toFixed(1),
    whole(tokensPerSecond),
    whole(gops),
  ]);
  const work = `${counted(prompts, "prompt")}, ${counted(tokens, "token")}`;
  return blocks(
    paragraph(
      `${model.name}: ${whole(result.tokensPerSecond)} tokens a second, ${whole(result.gops)} GOP/s.`,
    ),
    textTable([["layer", "ms", "tokens/s", "GOP/s"], ...layers], "rrrr"),
    definitions([
      ["Work", `${work} (${whole(computedTokens)} with shared prefixes counted once)`],
      ["Warm pass", `${warmSeconds.toFixed(2)} s, the median of ${result.runs}`],
      ["First pass", `${firstSeconds.toFixed(2)} s, reading the weights`],
      ["Peak memory", `${whole(result.peakMegabytes)} MB`],
      ["Engine", `${model.precision}, ${result.kernels}, ${counted(result.threads, "thread")}`],
    ]),
  );
}
