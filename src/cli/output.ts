import { extname } from "node:path";
import { InputError } from "../errors.js";
import { writeAtomically } from "../formats/atomic-write.js";
import type { CsvRow } from "../report/files/csv.js";
import { checkOutFile, type Destination } from "./destination.js";
import { uninterrupted } from "./interrupt.js";
import type { Session } from "./session.js";
import { terminalText } from "./terminal-text.js";

/** How a result looks, other than as JSON. */
export interface Views<Result> {
  text(result: Result): string;
  rows?(result: Result): CsvRow[];
}

/** JSON leaves some controls as they are. Escaped, they parse the same and a terminal ignores them. */
export function toJson(result: object): string {
  return JSON.stringify(result, null, 2).replace(
    /[\x7f-\x9f\p{Bidi_Control}\p{Zl}\p{Zp}]/gu,
    (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/**
 * Checks `--out`, so call it before the work. The function that it returns delivers the result,
 * and any of its warnings that have not been shown.
 */
export function openOutput<Result extends object>(
  args: Destination & { json?: boolean },
  session: Session,
  views: Views<Result>,
): (result: Result) => Promise<void> {
  const { out, json } = args;
  const ending = extname(out ?? "").toLowerCase();
  checkOutFile(args);
  const endings = views.rows ? [".json", ".csv", ".txt"] : [".json", ".txt"];
  const isOtherFormat = /^\.(csv|tsv|jsonl|xlsx|npy|safetensors|gguf|html)$/.test(ending);
  if (isOtherFormat && !endings.includes(ending)) {
    throw new InputError(`This answer cannot be a ${ending} file. Use ${endings.join(" or ")}.`);
  }

  async function contents(result: Result): Promise<string> {
    if (ending === ".csv" && views.rows) {
      const { toCsv } = await import("../report/files/csv.js");
      return toCsv(views.rows(result));
    }
    return `${json || ending === ".json" ? toJson(result) : views.text(result)}\n`;
  }

  return async (result) => {
    (result as { warnings?: string[] }).warnings?.forEach(session.warn);
    if (out !== undefined) {
      const text = await contents(result);
      await uninterrupted(() => writeAtomically(out, [text]));
      session.note(`Wrote ${out}`);
    }
    if (json) session.print(toJson(result));
    else if (out === undefined) session.print(terminalText(views.text(result)));
  };
}

/** For a command whose `--out` is its product, and which prints only a word about it. */
export function printAnswer(
  { json }: { json?: boolean },
  session: Session,
  result: object,
  text: string,
): void {
  session.print(json ? toJson(result) : terminalText(text));
}
