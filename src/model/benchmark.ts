import { invalid } from "../errors.js";
import { parse, parseOptions } from "../options.js";
import { BENCHMARK_OPTIONS, type BenchmarkOptions, type BlockTiming } from "./options.js";
import { LOADED_MODEL, type Model, type ModelInfo, type Prompt } from "./types.js";

export interface Throughput {
  tokensPerSecond: number;
  /** Billions of multiplies and additions a second, counting only the matrix products that ran. */
  gops: number;
}

export interface LayerThroughput extends Throughput {
  layer: number;
  milliseconds: number;
}

/** Times are medians over the warm passes, and include tokenizing. No result is cached. */
export interface BenchmarkResult extends Throughput {
  model: ModelInfo;
  kernels: string;
  threads: number;
  prompts: number;
  tokens: number;
  /** Fewer than `tokens` when prompts share a prefix. */
  computedTokens: number;
  runs: number;
  /** The pass that also reads the weights. */
  firstSeconds: number;
  warmSeconds: number;
  /** Of the whole process. */
  peakMegabytes: number;
  layers: LayerThroughput[];
}

const sum = (values: number[]): number => values.reduce((a, b) => a + b, 0);

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Measures how fast residuals are extracted, as a whole and layer by layer. */
export async function benchmark(
  model: Model,
  prompts: readonly Prompt[],
  given?: BenchmarkOptions,
): Promise<BenchmarkResult> {
  const { runs, position, onProgress, ...options } = parseOptions(BENCHMARK_OPTIONS, given);
  parse(LOADED_MODEL, model, "model");
  if (prompts?.length === 0) throw invalid("prompts", "at least one prompt", "none");
  const passes: { seconds: number; blocks: BlockTiming[] }[] = [];
  while (passes.length <= runs) {
    const blocks: BlockTiming[] = [];
    const started = performance.now();
    await model.run(prompts, {
      ...options,
      positions: [position],
      onBlock: (block) => blocks.push(block),
    });
    passes.push({ seconds: (performance.now() - started) / 1000, blocks });
    onProgress?.({ stage: "Timing passes", done: passes.length, total: runs + 1, unit: "steps" });
  }

  const [first, ...warm] = passes;
  const tokens = sum(
    model.tokenizer
      .encodePrompts(prompts, { suffix: options.suffix })
      .map((prompt) => prompt.tokens.length),
  );
  const totalAt = (blocks: BlockTiming[], layer: number, key: keyof BlockTiming): number =>
    sum(blocks.filter((block) => block.layer === layer).map((block) => block[key]));
  const throughput = (operations: number, seconds: number): Throughput => ({
    tokensPerSecond: tokens / seconds,
    gops: operations / seconds / 1e9,
  });
  const layers = [...new Set(first.blocks.map(({ layer }) => layer))].map((layer) => {
    const milliseconds = median(warm.map(({ blocks }) => totalAt(blocks, layer, "milliseconds")));
    const operations = totalAt(first.blocks, layer, "operations");
    return { layer, milliseconds, ...throughput(operations, milliseconds / 1000) };
  });
  const warmSeconds = median(warm.map(({ seconds }) => seconds));
  return {
    model: model.info,
    ...model.engine,
    prompts: prompts.length,
    tokens,
    computedTokens: totalAt(first.blocks, 0, "tokens"),
    runs,
    firstSeconds: first.seconds,
    warmSeconds,
    ...throughput(sum(first.blocks.map(({ operations }) => operations)), warmSeconds),
    peakMegabytes: Math.round((process.resourceUsage().maxRSS * 1024) / 1e6),
    layers,
  };
}
