import stringWidth from "string-width";

/** How many columns a text takes on a terminal. The library is slow, and plain ASCII needs none. */
export function textWidth(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : stringWidth(text);
}
