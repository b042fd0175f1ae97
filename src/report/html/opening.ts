import type { DataSummary } from "../../analyses/result.js";
import { shorten } from "../printable.js";
import { dataSize } from "../wording.js";
import { type Html, html } from "./html.js";
import { fileName } from "./provenance.js";

/** The words that a beginner needs for the rest of the opening. */
export function introduction({ decoys }: DataSummary): Html {
  const aboutDecoys = html`<i>Decoys</i> are look-alike prompts that it should not react to.`;
  return html`<p class="lead">At each layer, a language model turns a prompt into a list of numbers:
    the <i>residual</i>. A <i>probe</i> guesses the prompt’s label from those numbers alone. It is
    tested on prompts that it was not trained on, where luck gets 50%.
    ${decoys > 0 && aboutDecoys}</p>`;
}

/** Sets "88-97%" with a dash, and keeps it on one line. */
export function typeset(sentence: string): string {
  return sentence.replace(/(?<=\d)-(?=\d+%)/g, "\u2060–\u2060");
}

/** “pressured” from “neutral” */
export function contrast({ labels }: DataSummary): string {
  return `“${shorten(labels.positive, 24)}” from “${shorten(labels.negative, 24)}”`;
}

export function kicker(kind: string, data: DataSummary): string {
  return [kind, ...data.files.slice(0, 1).map(fileName), dataSize(data)].join(" · ");
}
