import { setImmediate } from "node:timers/promises";
import { unzipSync } from "fflate";
import { SaxesParser } from "saxes";
import { InputError } from "../../../errors.js";
import { startStage, type Task } from "../../../task.js";
import { checkLimit } from "../../table.js";

const CHUNK_BYTES = 2 ** 20;

/** Callbacks for each element of an XML file, by its name without a namespace prefix. */
interface Visitor {
  open?(name: string, attributes: Record<string, string | undefined>): void;
  /** `text` is what stands between the element's end and the tag before it. */
  close?(name: string, text: string): void;
}

/** The XML files in a workbook. */
export interface Archive {
  source: string;
  walk(path: string, visitor: Visitor): Promise<void>;
  has(path: string): boolean;
}

export function damaged(source: string, cause?: unknown): InputError {
  return new InputError(
    `${source} is damaged, or is not an Excel workbook. Save it again as .xlsx or CSV UTF-8.`,
    { cause },
  );
}

export function openArchive(source: string, bytes: Uint8Array, task: Task): Archive {
  function unzip(filter: (name: string, size: number) => boolean) {
    try {
      return unzipSync(bytes, {
        filter: ({ name, size, originalSize }) => filter(name, Math.max(size, originalSize)),
      });
    } catch (cause) {
      throw damaged(source, cause);
    }
  }

  const isXml = (name: string) => /\.(xml|rels)$/.test(name);
  let total = 0;
  unzip((name, size) => {
    if (isXml(name)) total += size;
    return false;
  });
  checkLimit(source, "unpacked bytes", total);
  const advance = startStage(task, `Reading ${source}`, total);
  const files = new Map(Object.entries(unzip(isXml)));
  let done = 0;

  async function walk(path: string, visitor: Visitor): Promise<void> {
    const xml = files.get(path);
    if (xml === undefined) throw damaged(source);
    // Each file is read only once, or many sheets could name one file to get round the size limit.
    files.delete(path);
    const parser = xmlParser(source, visitor);
    const decoder = new TextDecoder();
    for (let start = 0; start < xml.length; start += CHUNK_BYTES) {
      const chunk = xml.subarray(start, start + CHUNK_BYTES);
      parser.write(decoder.decode(chunk, { stream: true }));
      await setImmediate();
      done += chunk.length;
      advance(done);
    }
    parser.close();
  }
  return { source, walk, has: (path) => files.has(path) };
}

function xmlParser(source: string, visitor: Visitor) {
  const parser = new SaxesParser();
  const local = (name: string) => name.slice(name.indexOf(":") + 1);
  let text = "";
  let depth = 0;
  const addText = (more: string) => {
    text += more;
  };
  parser.on("text", addText);
  parser.on("cdata", addText);
  parser.on("opentag", ({ name, attributes }) => {
    checkLimit(source, "levels of nesting", ++depth);
    text = "";
    visitor.open?.(local(name), attributes);
  });
  parser.on("closetag", ({ name }) => {
    depth--;
    visitor.close?.(local(name), text);
    text = "";
  });
  parser.on("error", (cause) => {
    throw damaged(source, cause);
  });
  return parser;
}
