import type { ResultCacheUsage } from "../../cache/store.js";
import { counted } from "../../study/wording.js";
import { defineCommand } from "../command.js";
import { OUTPUT_OPTIONS } from "../options/output.js";
import { oneOf } from "../options/values.js";
import { formatBytes } from "../units.js";

type CacheResult = ResultCacheUsage & { command: "cache"; cleared: boolean };

export const cacheCommand = defineCommand({
  name: "cache",
  operands: ["[show|clear]"],
  summary: "Show or clear the stored residuals and continuations",
  examples: ["show", "clear"],
  options: OUTPUT_OPTIONS,

  async run(args, session) {
    const cleared = oneOf("cache", args.operands[0], ["show", "clear"]) === "clear";
    const { openOutput } = await import("../output.js");
    const { clearResultCache, resultCacheUsage } = await import("../../cache/store.js");

    const deliver = openOutput(args, session, { text: describe });
    const usage = await (cleared ? clearResultCache() : resultCacheUsage());
    await deliver({ command: "cache", cleared, ...usage });
  },
});

function describe({ cleared, entries, bytes, limitBytes, folder }: CacheResult): string {
  const amount = `${counted(entries, "result")}, ${formatBytes(bytes)}`;
  if (cleared) return `Removed ${amount}, from ${folder}`;
  return `${amount} of at most ${formatBytes(limitBytes)}, in ${folder}`;
}
