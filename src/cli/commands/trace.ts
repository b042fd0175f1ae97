import { formatTrace } from "../../report/terminal/trace.js";
import { TRACE_OPTIONS } from "../../study/options.js";
import { trace } from "../../study/trace/trace.js";
import { openDataset } from "../input.js";
import { type Args, optionsFor } from "../options/args.js";
import { openReport } from "../report-folder.js";
import type { Session } from "../session.js";

export async function run(args: Args, session: Session): Promise<void> {
  const options = optionsFor(TRACE_OPTIONS, args);
  const deliver = await openReport(args, session, formatTrace);
  const dataset = await openDataset(args.operands[0], args, session);
  await deliver(await trace(dataset, { ...options, ...session.task, onWarning: session.warn }));
}
