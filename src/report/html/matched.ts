import type { MatchedOutputs, MatchedPair } from "../../analyses/matched-pairs.js";
import type { DataSummary } from "../../analyses/result.js";
import { sentences } from "../../wording/report/names.js";
import { MATCHED } from "../../wording/report/page.js";
import { shortLabels } from "../select.js";
import { folded, table, verbatim } from "./elements.js";
import { type Html, html } from "./html.js";

const OPEN_PAIRS = 3;
const MAX_PAIRS = 50;

/** Twins' continuations side by side. Line breaks are shown as ↵, since some hold little else. */
export function matchedPairs(
  { pairs, fillerNote }: MatchedOutputs,
  data: DataSummary,
  name: string,
): Html {
  const labels = shortLabels(data.labels);
  const continuation = (text: string) => verbatim(text.replaceAll("\n", "↵").trim());
  const saved = { name, rows: pairs.slice(0, MAX_PAIRS).map((pair) => ({ ...pair })) };
  const list = (shown: MatchedPair[]) =>
    table(
      shown,
      [
        {
          heading: MATCHED.after(labels.negative),
          cell: (pair) => html`${continuation(pair.negative)}<small>${pair.group}</small>`,
        },
        { heading: MATCHED.after(labels.positive), cell: (pair) => continuation(pair.positive) },
        { heading: MATCHED.similarity, numeric: true, cell: (pair) => pair.similarity.toFixed(2) },
      ],
      saved,
    );
  const rest = pairs.slice(OPEN_PAIRS, MAX_PAIRS);
  const more = sentences(
    MATCHED.more(rest.length),
    pairs.length > MAX_PAIRS && MATCHED.whereAll(pairs.length),
  );
  return html`${fillerNote !== null && html`<p class="note">${fillerNote}</p>`}
    ${list(pairs.slice(0, OPEN_PAIRS))}
    ${rest.length > 0 && folded(more, list(rest))}`;
}
