// pandas and the datasets library write a list into a CSV as Python prints it, and not as JSON.

/** A string, a constant, or the gap between two objects. An unclosed string takes the rest. */
const TOKEN =
  /'(?:[^'\\]|\\.?)*(?:'|$)|"(?:[^"\\]|\\.?)*(?:"|$)|\b(?:None|True|False)\b|\}\s+(?=\{)/gs;
const ESCAPE = /\\(x[\da-f]{2}|u[\da-f]{4}|U[\da-f]{8}|.)/gs;
const WORDS: Record<string, string> = { None: "null", True: "true", False: "false" };
const CONTROLS: Record<string, string> = {
  n: "\n",
  r: "\r",
  t: "\t",
  "\\": "\\",
  "'": "'",
  '"': '"',
};

/** The value of a cell that holds JSON or a Python literal. Undefined if it is neither. */
export function parseLiteral(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    try {
      return JSON.parse(pythonToJson(text));
    } catch {
      return undefined;
    }
  }
}

function pythonToJson(text: string): string {
  return text.replace(TOKEN, (token) => {
    // NumPy prints no commas between the items of an array.
    if (token.startsWith("}")) return "},";
    return WORDS[token] ?? JSON.stringify(token.slice(1, -1).replace(ESCAPE, unescaped));
  });
}

function unescaped(whole: string, code: string): string {
  if (code.length > 1) return String.fromCodePoint(Number.parseInt(code.slice(1), 16));
  return CONTROLS[code] ?? whole;
}
