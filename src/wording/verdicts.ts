import type { Verdict } from "../analyses/study/controls/control.js";
import { mapValues } from "./format.js";
export interface VerdictWords {
  name: string;
  /** In one line. */
  meaning: string;
  /** What follows "The probe". */
  finding: string;
  /** The report's headline. `contrast` is “a” prompts from “b” ones. */
  headline(contrast: string): string;
}

export const VERDICT_WORDS: Record<Verdict, VerdictWords> = {
  "too-few": {
    name: "too few examples",
    meaning: "Too few examples to judge.",
    finding: "has too few examples to judge",
    headline: () => "there are too few examples to judge",
  },
  "no-signal": {
    name: "no signal",
    meaning: "No reliable signal.",
    finding: "shows no reliable signal",
    headline: (contrast) => `no layer reliably tells ${contrast}`,
  },
  "fooled-by-decoys": {
    name: "fooled by decoys",
    meaning: "Tells the prompts apart, but reacts to look-alikes too.",
    finding: "is fooled by decoys",
    headline: (contrast) => `a probe tells ${contrast}, but look-alikes fool it`,
  },
  "not-above-baselines": {
    name: "not above baselines",
    meaning: "Tells the prompts apart, but no better than a baseline.",
    finding: "does no better than a baseline",
    headline: (contrast) =>
      `a probe tells ${contrast}, but not clearly better than a baseline does`,
  },
  incomplete: {
    name: "beats the baselines",
    meaning: "Beats the baselines that were run, but has not passed every other check.",
    finding: "beats the baselines without passing every check",
    headline: (contrast) =>
      `a probe tells ${contrast} and beats the baselines, but has not passed every check`,
  },
  supported: {
    name: "supported",
    meaning: "Linearly readable here, and not explained by the alternatives tested.",
    finding: "passes every check",
    headline: (contrast) =>
      `a probe tells ${contrast}, and the alternatives tested do not explain it`,
  },
};

/** For a heading. `incomplete` is the one verdict whose name does not spell its key. */
export function verdictKey(verdict: Verdict): string {
  return verdict === "incomplete" ? ` (verdict: ${verdict})` : "";
}

/** Each verdict in plain words, from the weakest to the strongest. */
export const VERDICT_MEANINGS = mapValues(VERDICT_WORDS, ({ meaning }) => meaning);
