import { CHECK_OPTIONS } from "../../analyses/options.js";
import { check } from "../../api/datasets.js";
import { readDataset } from "../../data/index.js";
import { DATASET_OPTIONS } from "../../data/options.js";
import { formatCheck } from "../../report/terminal/check.js";
import { openOutput } from "../files/output.js";
import { type Args, optionsFor } from "../options/args.js";
import type { Session } from "../terminal/session.js";

export async function run(args: Args, session: Session): Promise<void> {
  const options = optionsFor(CHECK_OPTIONS, args);
  const reading = optionsFor(DATASET_OPTIONS, args);
  const deliver = openOutput(args, session, { text: formatCheck });
  const dataset = await readDataset(args.operands[0], { ...reading, ...session.task });
  await deliver(await check(dataset, { ...options, ...session.task, onWarning: session.warn }));
}
