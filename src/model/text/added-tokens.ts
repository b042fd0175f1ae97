/** A token that is cut out of a text before the rest is split into words. */
export interface AddedToken {
  id: number;
  content: string;
  special: boolean;
  /** It is looked for in the normalized text, and is normalized itself. */
  normalized: boolean;
  /** It absorbs the white space on its left, or on its right. */
  lstrip: boolean;
  rstrip: boolean;
  single_word: boolean;
}

/** The characters from `start` up to `end`. */
export type Range = [start: number, end: number];

/** An added token's id, or the text between two of them. */
export type Section = number | Range;

const WORD = /[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}]/u.source;
const ENDS_IN_WORD = new RegExp(`${WORD}$`, "u");
const STARTS_IN_WORD = new RegExp(`^${WORD}`, "u");
const SPACE = /\p{White_Space}/u;

/** Matches any of these texts: the leftmost, and there the longest. */
export function anyOf(texts: Iterable<string>): RegExp {
  const sorted = [...texts].filter(Boolean).sort((a, b) => b.length - a.length);
  const escaped = sorted.map((text) => RegExp.escape(text));
  return new RegExp(escaped.join("|") || "(?!)", "g");
}

/** Cuts a text at added tokens, by the rules of the Rust library's `AddedVocabulary`. */
export class TokenFinder {
  private readonly pattern: RegExp;

  constructor(private readonly bySpelling: Map<string, AddedToken>) {
    this.pattern = anyOf(bySpelling.keys());
  }

  /** A special token is skipped where `isLiteral` says that it is only text. */
  split(text: string, isLiteral: (range: Range) => boolean): Section[] {
    const sections: Section[] = [];
    let done = 0;
    for (const { 0: spelling, index } of text.matchAll(this.pattern)) {
      const token = this.bySpelling.get(spelling) as AddedToken;
      let [start, end] = [index, index + spelling.length];
      // A normalizer may have put a space before the token's name.
      if (token.special && isLiteral([Math.max(start, end - token.content.length), end])) continue;
      if (token.single_word && touchesWord(text, [start, end])) continue;
      while (token.lstrip && start > done && SPACE.test(text[start - 1])) start--;
      end = Math.max(end, done);
      while (token.rstrip && end < text.length && SPACE.test(text[end])) end++;
      if (start > done) sections.push([done, start]);
      sections.push(token.id);
      done = end;
    }
    if (done < text.length) sections.push([done, text.length]);
    return sections;
  }
}

function touchesWord(text: string, [start, end]: Range): boolean {
  return (
    ENDS_IN_WORD.test(text.slice(Math.max(start - 2, 0), start)) ||
    STARTS_IN_WORD.test(text.slice(end, end + 2))
  );
}
