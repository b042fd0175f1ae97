import { type BenchmarkResult, benchmark } from "../../model/benchmark.js";
import { BENCHMARK_OPTIONS } from "../../model/options.js";
import { formatBenchmark } from "../../report/terminal/models.js";
import { DEFAULT_EXAMPLE } from "../../wording/command.js";
import { openPrompts } from "../files/input.js";
import { openOutput } from "../files/output.js";
import { openModel } from "../model.js";
import { type Args, optionsFor } from "../options/args.js";
import type { Session } from "../terminal/session.js";

export async function run(args: Args, session: Session): Promise<void> {
  const withModel = openModel(args, session);
  const options = optionsFor(BENCHMARK_OPTIONS, args);
  const deliver = openOutput<BenchmarkResult & { command: string }>(args, session, {
    text: formatBenchmark,
    rows: ({ layers }) => layers.map((layer) => ({ ...layer })),
  });
  const input = await openPrompts(args.operands[0] ?? DEFAULT_EXAMPLE, args, session);
  const result = await withModel(input, (model) =>
    benchmark(model, input.prompts, { ...options, ...session.task }),
  );
  await deliver({ command: "bench", ...result });
}
