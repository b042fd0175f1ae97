import { STUDY_OPTIONS } from "../../analyses/options.js";
import { study } from "../../api/datasets.js";
import { formatStudy } from "../../report/terminal/study.js";
import { DEFAULT_EXAMPLE } from "../../wording/command.js";
import { openDataset } from "../files/input.js";
import { openReport } from "../files/report-folder.js";
import { type Args, optionsFor } from "../options/args.js";
import type { Session } from "../terminal/session.js";

export async function run(args: Args, session: Session): Promise<void> {
  const options = optionsFor(STUDY_OPTIONS, args);
  const deliver = await openReport(args, session, formatStudy);
  const dataset = await openDataset(args.operands[0] ?? DEFAULT_EXAMPLE, args, session);
  await deliver(await study(dataset, { ...options, ...session.task, onWarning: session.warn }));
}
