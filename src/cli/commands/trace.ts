import { TRACE_OPTIONS } from "../../analyses/options.js";
import { trace } from "../../api/datasets.js";
import { formatTrace } from "../../report/terminal/trace.js";
import { openDataset } from "../files/input.js";
import { openReport } from "../files/report-folder.js";
import { type Args, optionsFor } from "../options/args.js";
import type { Session } from "../terminal/session.js";

export async function run(args: Args, session: Session): Promise<void> {
  const options = optionsFor(TRACE_OPTIONS, args);
  const deliver = await openReport(args, session, formatTrace);
  const dataset = await openDataset(args.operands[0], args, session);
  await deliver(await trace(dataset, { ...options, ...session.task, onWarning: session.warn }));
}
