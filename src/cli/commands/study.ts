import { formatStudy } from "../../report/terminal/study.js";
import { STUDY_OPTIONS } from "../../study/options.js";
import { study } from "../../study/study.js";
import { EXAMPLE_DATA, openDataset } from "../input.js";
import { type Args, optionsFor } from "../options/args.js";
import { openReport } from "../report-folder.js";
import type { Session } from "../session.js";

export async function run(args: Args, session: Session): Promise<void> {
  const options = optionsFor(STUDY_OPTIONS, args);
  const deliver = await openReport(args, session, formatStudy);
  const dataset = await openDataset(args.operands[0] ?? EXAMPLE_DATA, args, session);
  await deliver(await study(dataset, { ...options, ...session.task, onWarning: session.warn }));
}
