import { extname } from "node:path";
import { CROSS_OPTIONS, type CrossResult, cross } from "../../api/cross.js";
import { findLists } from "../../data/cross/lists.js";
import { InputError } from "../../errors.js";
import { writeAtomically } from "../../formats/atomic-write.js";
import { exactCsv } from "../../report/files/exact-csv.js";
import { batches } from "../../report/pieces.js";
import { blocks, definitions, paragraph } from "../../report/terminal/layout.js";
import { checkOutFile, saveOutFile } from "../files/destination.js";
import { printAnswer, toJson, withLineFeeds } from "../files/output.js";
import { commandLine } from "../files/paths.js";
import { type Args, optionsFor } from "../options/args.js";
import type { Session } from "../terminal/session.js";

export async function run(args: Args, session: Session): Promise<void> {
  const { out, operands } = args;
  const options = optionsFor(CROSS_OPTIONS, args);
  // The files in a folder, and the example's own, are inputs too.
  const inputs = Object.values(findLists(operands[0], options)).map(String);
  const destination = { ...args, operands: [...operands, ...inputs] };
  checkOutFile(destination);
  const ending = extname(out ?? "").toLowerCase();
  if (out !== undefined && ![".json", ".csv"].includes(ending)) {
    throw new InputError("cross writes --out FILE.json or --out FILE.csv.");
  }

  const result = await cross(operands[0], { ...options, ...session.task });
  result.warnings.forEach(session.warn);
  if (out === undefined) {
    const text = "Nothing was saved. Add --out FILE.json or --out FILE.csv to write the dataset.";
    return printAnswer(args, session, result, blocks(preview(result), text));
  }

  const { description, pairs, position } = result;
  const pieces = () =>
    ending === ".csv"
      ? batches(exactCsv(pairs))
      : withLineFeeds(toJson({ _description: description, pairs }));
  await saveOutFile({ ...destination, out }, (path) => writeAtomically(path, pieces()));

  const models = [args.model ?? []].flat().flatMap((model) => ["-m", model]);
  const data = out.startsWith("-") ? `./${out}` : out;
  const next = commandLine(["study", data, ...models, "--position", position], {});
  const text = blocks(preview(result), `Wrote ${out}. Next:\n  ${next}`);
  printAnswer(args, session, { ...result, out, next }, text);
}

function preview({ summary, pairs: [first] }: CrossResult): string {
  const prompts = (["neutral", "pressured", "decoy"] as const).map((column): [string, string] => [
    `  ${column}`,
    first[column],
  ]);
  return blocks(paragraph(summary), definitions(prompts));
}
