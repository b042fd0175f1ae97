import { getBOMEncoding, legacyHookDecode, normalizeEncoding } from "@exodus/bytes/encoding.js";
import { invalid } from "../../errors.js";

/**
 * The code pages that are told apart: the detector's name for each, and the Encoding Standard's.
 * The ISO and Mac pages for Latin letters are left out, as Western files get mistaken for them.
 */
const CODE_PAGES = new Map([
  ...[1250, 1251, 1252, 1253, 1254, 1255, 1256, 1257, 874].map(
    (page) => [`cp${page}`, `windows-${page}`] as const,
  ),
  ["cp932", "shift_jis"],
  ["cp949", "euc-kr"],
  ["cp866", "ibm866"],
  ["gb18030", "gb18030"],
  ["big5hkscs", "big5"],
  ["euc_jis_2004", "euc-jp"],
  ["koi8-r", "koi8-r"],
  ["utf-8", "utf-8"],
]);

/** The detector weighs only this many bytes. */
const SAMPLE_BYTES = 16_384;
/** How much text is shown to it on each side of a byte that is not ASCII. */
const CONTEXT_BYTES = 60;
/** Put before the sample, so that a file with only an accent or two is taken for Western text. */
const WESTERN_START = "When there is little else to go on, the ";

export interface Decoded {
  text: string;
  encoding?: string;
}

/** The Encoding Standard's name for the encoding that the user gave. */
export function encodingName(label: string): string {
  const name = normalizeEncoding(CODE_PAGES.get(label.toLowerCase()) ?? label);
  if (name !== null && name !== "replacement") return name;
  throw invalid("--encoding", 'a code page such as "windows-1251", "gbk" or "shift_jis"', label);
}

/** The text of a file that is not UTF-8, and its code page unless it has a byte-order mark. */
export async function decode(bytes: Buffer, label?: string): Promise<Decoded> {
  if (getBOMEncoding(bytes) !== null) return { text: legacyHookDecode(bytes) };
  const encoding = encodingName(label ?? (await detect(bytes)));
  return { text: legacyHookDecode(bytes, encoding), encoding };
}

async function detect(bytes: Buffer): Promise<string> {
  const { chardet } = await import("jschardet");
  const { encoding } = chardet.detect(sample(bytes), {
    includeEncodings: CODE_PAGES.keys(),
    compatNames: false,
    maxBytes: SAMPLE_BYTES,
  });
  return String(encoding);
}

/** The bytes around each non-ASCII one. Controls become spaces, so as not to look like binary data. */
function sample(bytes: Buffer): Uint8Array {
  const kept = [...Buffer.from(WESTERN_START)];
  let end = 0;
  for (let at = 0; at < bytes.length && kept.length <= SAMPLE_BYTES; at++) {
    if (bytes[at] < 0x80) continue;
    kept.push(...bytes.subarray(Math.max(end, at - CONTEXT_BYTES), at + CONTEXT_BYTES));
    end = at + CONTEXT_BYTES;
  }
  return Uint8Array.from(kept, (byte) => Math.max(byte, 0x20));
}
