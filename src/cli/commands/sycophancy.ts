import { SYCOPHANCY_OPTIONS } from "../../analyses/sycophancy/options.js";
import { sycophancy } from "../../api/sycophancy.js";
import { formatSycophancy } from "../../report/terminal/sycophancy.js";
import { openReport } from "../files/report-folder.js";
import { type Args, optionsFor } from "../options/args.js";
import type { Session } from "../terminal/session.js";

export async function run(args: Args, session: Session): Promise<void> {
  const options = { ...optionsFor(SYCOPHANCY_OPTIONS, args), ...session.task };
  const deliver = await openReport(args, session, formatSycophancy);
  await deliver(await sycophancy(args.operands[0], { ...options, onWarning: session.warn }));
}
