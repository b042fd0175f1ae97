import type { ModelEntry } from "../../hub/inventory.js";
import type { BenchmarkResult } from "../../model/benchmark.js";
import { counted } from "../../wording/format.js";
import { formatBytes } from "../../wording/units.js";
import { printable } from "../printable.js";
import { blocks, definitions, paragraph, textTable } from "./layout.js";

const STATUS_NAMES: Record<ModelEntry["status"], string> = {
  downloaded: "downloaded",
  "python-cache": "in Python's cache",
  partial: "partly downloaded",
  absent: "not downloaded",
};

export function formatModels({ folder, models }: { folder: string; models: ModelEntry[] }): string {
  const rows = models.map(({ name, bytes, status }) => [
    name,
    formatBytes(bytes),
    STATUS_NAMES[status],
  ]);
  return blocks(
    textTable([["model", "size", "status"], ...rows], "lrl"),
    `A model is downloaded when it is first used, into ${printable(folder)}`,
  );
}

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
