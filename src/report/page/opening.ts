import type { DataSummary } from "../../study/result.js";
import { shorten } from "../printable.js";
import { dataSize } from "../wording.js";
import { html } from "./html.js";
import { fileName } from "./provenance.js";

export const PROBE_INTRO = html`<p class="lead">A language model turns a prompt into a list of numbers
  at each of its layers: the <i>residual</i>. A <i>probe</i> is a simple classifier that guesses the
  prompt’s label from those numbers alone. Here it is always scored on prompts that it was not
  trained on, where guessing gets 50%.</p>`;

/** “pressured” from “neutral” */
export function contrast({ labels }: DataSummary): string {
  return `“${shorten(labels.positive, 24)}” from “${shorten(labels.negative, 24)}”`;
}

export function kicker(kind: string, data: DataSummary): string {
  return [kind, ...data.files.slice(0, 1).map(fileName), dataSize(data)].join(" · ");
}
