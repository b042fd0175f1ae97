// Models and positions as parts of file names.
import { win32 } from "node:path";
import type { Position } from "../../model/text/positions.js";

export function positionSlug(position: Position | null): string {
  if (position === null) return "position-unknown";
  if (typeof position === "number") return `token${position}`;
  // Windows allows no colon in a name.
  return position.includes(":") ? `tokens${position.replace(":", "to")}` : position;
}

/** Parts of file names that are valid on any system and differ from one another, in any case. */
export function fileSlugs(names: readonly string[]): string[] {
  const slugs = names.map((name) => {
    const words =
      win32
        .basename(name)
        .toLowerCase()
        .match(/[a-z0-9]+/g) ?? [];
    return words.join("-").slice(-40).replace(/^-/, "");
  });
  const usable = !slugs.includes("") && new Set(slugs).size === slugs.length;
  return usable ? slugs : slugs.map((slug, i) => [i + 1, slug].filter(Boolean).join("-"));
}
