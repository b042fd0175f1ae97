import { once } from "node:events";
import { extname } from "node:path";
import { InputError } from "../../errors.js";
import { writeAtomically } from "../../formats/atomic-write.js";
import type { CsvRow } from "../../report/files/csv.js";
import { batches, jsonLines } from "../../report/pieces.js";
import { terminalText } from "../../report/printable.js";
import { uninterrupted } from "../terminal/interrupt.js";
import type { Session } from "../terminal/session.js";
import { checkOutFile, checkReplacement, type Destination } from "./destination.js";

/** How a result looks, other than as JSON. */
interface Views<Result> {
  /** Text that grows with the data comes in blocks, between which an empty line goes. */
  text(result: Result): string | Generator<string>;
  rows?(result: Result): Iterable<CsvRow>;
}

/** Text in pieces of whole lines, each of which lacks its last line feed. */
type Lines = Iterable<string>;

/** Also escapes the control characters that JSON allows raw, so that a terminal cannot obey them. */
export function* toJson(result: object): Lines {
  for (const lines of batches(jsonLines(result, "  "), "\n")) {
    yield lines.replace(
      /[\x7f-\x9f\p{Bidi_Control}\p{Zl}\p{Zp}]/gu,
      (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
  }
}

function* toText(view: string | Generator<string>): Lines {
  let gap = "";
  for (const blocks of batches(typeof view === "string" ? [view] : view, "\n\n")) {
    yield gap + terminalText(blocks);
    gap = "\n";
  }
}

export function* withLineFeeds(text: Lines): Generator<string> {
  for (const lines of text) yield `${lines}\n`;
}

/** Waits for a slow reader, so that a long answer does not pile up in memory. */
export async function printLines(session: Session, text: Lines): Promise<void> {
  for (const lines of text) {
    session.print(lines);
    if (!process.stdout.writableNeedDrain) continue;
    try {
      await once(process.stdout, "drain");
    } catch {
      // The reader has gone.
      return;
    }
  }
}

/**
 * Checks `--out`, so call it before the work. The function that it returns delivers the result,
 * and any of its warnings that have not been shown. An answer that cannot be saved is printed.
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

  async function contents(result: Result): Promise<Iterable<string>> {
    const { rows } = views;
    if (ending === ".csv" && rows) {
      const { csvLines } = await import("../../report/files/csv.js");
      return batches(csvLines(() => rows(result)));
    }
    return withLineFeeds(json || ending === ".json" ? toJson(result) : toText(views.text(result)));
  }

  return async (result) => {
    (result as { warnings?: string[] }).warnings?.forEach(session.warn);
    if (out !== undefined) {
      try {
        const pieces = await contents(result);
        await uninterrupted(() => writeAtomically(out, pieces, () => checkReplacement(args)));
      } catch (error) {
        // The text of a table is cut short and rounded, so only JSON has all of it.
        const isData = json || ending === ".json" || ending === ".csv";
        await printLines(session, isData ? toJson(result) : toText(views.text(result)));
        throw error;
      }
      session.note(`Wrote ${out}`);
    }
    if (json) await printLines(session, toJson(result));
    else if (out === undefined) await printLines(session, toText(views.text(result)));
  };
}

/** For a command whose `--out` is its product, and which prints only a summary. */
export function printAnswer(
  { json }: { json?: boolean },
  session: Session,
  result: object,
  text: string,
): void {
  for (const lines of json ? toJson(result) : toText(text)) session.print(lines);
}
