import type { DataSummary } from "../../analyses/result.js";
import type { MatchedOutputs, MatchedPair } from "../../analyses/study/result.js";
import { counted } from "../../wording/format.js";
import { shorten } from "../printable.js";
import { folded, table, verbatim } from "./elements.js";
import { type Html, html } from "./html.js";

const OPEN_PAIRS = 3;
const MAX_PAIRS = 50;

export const MATCHED_INTRO = `A probe might only be picking up what the model is about to write. So
the model continued every prompt, and the probe was tested on the pairs whose two continuations are
most alike.`;

/** Twins' continuations side by side. Line breaks are shown as ↵, since some hold little else. */
export function matchedPairs({ pairs, fillerNote }: MatchedOutputs, data: DataSummary): Html {
  const continuation = (text: string) => verbatim(text.replaceAll("\n", "↵").trim());
  const list = (shown: MatchedPair[]) =>
    table(shown, [
      {
        heading: `After “${shorten(data.labels.negative, 24)}”`,
        cell: (pair) => html`${continuation(pair.negative)}<small>${pair.group}</small>`,
      },
      {
        heading: `After “${shorten(data.labels.positive, 24)}”`,
        cell: (pair) => continuation(pair.positive),
      },
      { heading: "Alike", numeric: true, cell: (pair) => pair.similarity.toFixed(2) },
    ]);
  const rest = pairs.slice(OPEN_PAIRS, MAX_PAIRS);
  const extent = pairs.length > MAX_PAIRS ? ` (all ${pairs.length} are in tables/matched.csv)` : "";
  return html`${fillerNote !== null && html`<p class="note">${fillerNote}</p>`}
    ${list(pairs.slice(0, OPEN_PAIRS))}
    ${rest.length > 0 && folded(counted(rest.length, "more pair") + extent, list(rest))}`;
}
