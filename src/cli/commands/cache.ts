import { clearResultCache, type ResultCacheUsage, resultCacheUsage } from "../../cache/store.js";
import { oneOf, parse } from "../../options.js";
import { counted } from "../../wording/format.js";
import { formatBytes } from "../../wording/units.js";
import { openOutput } from "../files/output.js";
import type { Args } from "../options/args.js";
import type { Session } from "../terminal/session.js";

type CacheResult = ResultCacheUsage & { command: "cache"; cleared: boolean };

export async function run(args: Args, session: Session): Promise<void> {
  const cleared = parse(oneOf(["show", "clear"]), args.operands[0] ?? "show", "cache") === "clear";
  const deliver = openOutput(args, session, { text: describe });
  const usage = await (cleared ? clearResultCache() : resultCacheUsage());
  await deliver({ command: "cache", cleared, ...usage });
}

function describe({ cleared, entries, bytes, limitBytes, folder }: CacheResult): string {
  const amount = `${counted(entries, "result")}, ${formatBytes(bytes)}`;
  if (cleared) return `Removed ${amount}, from ${folder}`;
  return `${amount} of at most ${formatBytes(limitBytes)}, in ${folder}`;
}
