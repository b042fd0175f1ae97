import { REPLICATE_OPTIONS } from "../../analyses/options.js";
import { replicate } from "../../api/datasets.js";
import { formatReplicate } from "../../report/terminal/replicate.js";
import { openDataset } from "../files/input.js";
import { openReport } from "../files/report-folder.js";
import { type Args, optionsFor } from "../options/args.js";
import type { Session } from "../terminal/session.js";

export async function run(args: Args, session: Session): Promise<void> {
  const options = { ...optionsFor(REPLICATE_OPTIONS, args), keepWeights: false };
  const deliver = await openReport(args, session, formatReplicate);
  const dataset = await openDataset(args.operands[0], args, session);
  await deliver(await replicate(dataset, { ...options, ...session.task, onWarning: session.warn }));
}
