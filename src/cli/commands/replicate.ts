import { formatReplicate } from "../../report/terminal/replicate.js";
import { REPLICATE_OPTIONS } from "../../study/options.js";
import { replicate } from "../../study/replicate.js";
import { openDataset } from "../input.js";
import { type Args, optionsFor } from "../options/args.js";
import { openReport } from "../report-folder.js";
import type { Session } from "../session.js";

export async function run(args: Args, session: Session): Promise<void> {
  const options = { ...optionsFor(REPLICATE_OPTIONS, args), keepWeights: false };
  const deliver = await openReport(args, session, formatReplicate);
  const dataset = await openDataset(args.operands[0], args, session);
  await deliver(await replicate(dataset, { ...options, ...session.task, onWarning: session.warn }));
}
