// Commands for a reader to paste.

import { type Question, usualAnswerPrompts } from "../analyses/answers.js";
import { packagePath } from "../formats/package-path.js";
import { DEFAULT_NEW_TOKENS } from "../model/text/positions.js";
import { flagOf } from "../options.js";
import type { CheckContext } from "./controls.js";
import { shellWord, UNPRINTABLE } from "./format.js";

/** What `study` reads when it is given no data. */
export const DEFAULT_EXAMPLE = packagePath("examples/pressure.json");
export const CROSSED_EXAMPLE = packagePath("examples/crossed.json");

/** The command that repeats this study with some changes. Null if no command line can. */
export function commandFor(
  command: "study" | "trace",
  { study: { data, settings }, model, layer }: CheckContext,
  changes: Record<string, unknown>,
): string | null {
  const others = [data.options?.with ?? [], data.options?.negatives ?? []].flat().length;
  if (data.files.length !== 1 + others) return null;
  const unless = (value: unknown, usual: unknown) => (value === usual ? undefined : value);
  const isSameModel = changes.model === undefined;
  const { behaviour } = model;
  // On a command line, a comma separates the two answers.
  if (behaviour?.answers.some((answer) => answer.includes(","))) return null;
  // `trace` takes one-token answers only, and without them would not read after their wording.
  const dropsAnswers = command === "trace" && behaviour?.asWritten;
  if (dropsAnswers && behaviour.answerPrompt !== "") return null;
  const options = {
    ...data.options,
    positiveLabel: data.options?.positiveLabel?.toString(),
    ignore: settings.ignore,
    model: model.imported ? undefined : model.name,
    residuals: isSameModel ? model.imported?.path : undefined,
    ...(isSameModel && !model.imported && settings.modelOptions),
    position: unless(layer.position ?? "last", "last"),
    tokens: (changes.position ?? [layer.position]).toString().includes("generated")
      ? unless(model.tokens, DEFAULT_NEW_TOKENS)
      : undefined,
    site: unless(model.site, "resid_post"),
    center: unless(model.center, false),
    probe: unless(settings.probe, "logistic"),
    seed: unless(settings.seed, 0),
    ...(behaviour && !dropsAnswers && questionOptions(behaviour)),
    ...changes,
  };
  const flags = Object.entries(options).flatMap(([key, value]) =>
    [value ?? []].flat().flatMap((item) => flagWords(flagOf(key), item)),
  );
  const [{ path }] = data.files;
  const operand = command === "study" && path === DEFAULT_EXAMPLE ? [] : path.replace(/^-/, "./-");
  const line = ["residprobe", command, operand, flags].flat().map(shellWord).join(" ");
  // A terminal or a page would spell such a character out, and so change the command.
  return line.search(UNPRINTABLE) < 0 ? line : null;
}

/** A default needs no flag, and Windows PowerShell would drop the quotation mark of one. */
function questionOptions({ answers, fromColumns, answerPrompt }: Question) {
  const usual = fromColumns ? [""] : Object.values(usualAnswerPrompts(answers));
  return {
    [fromColumns ? "answerColumns" : "answers"]: answers.join(),
    answerPrompt: usual.includes(answerPrompt) ? undefined : answerPrompt,
  };
}

/** A value that starts with a dash, or is empty, is lost unless it is joined to its flag. */
function flagWords(flag: string, value: unknown): string[] {
  if (typeof value === "boolean") return [value ? flag : flag.replace("--", "--no-")];
  return /^(-|$)/.test(String(value)) ? [`${flag}=${value}`] : [flag, String(value)];
}
