import type { BlockView } from "../../model/options.js";
import type { TokenView } from "../../model/text/positions.js";
import { dot, rowOf } from "../../stats/algebra.js";
import { ratioOfSums } from "../../stats/index.js";
import { type Decomposition, type HeadSums, headSlice } from "./attribution.js";
import { gapWeight, type TracePlan } from "./plan.js";
import type { Head, ReadToken, TopHead } from "./result.js";

const TOKENS_LISTED = 8;

/** Splits one head's part by the token that it read. */
interface TokenTally extends Head {
  /** `view` is the head's block, and `tokens` are those of the row up to the one inspected. */
  add(row: number, view: BlockView, tokens: readonly TokenView[]): void;
  finish(): TopHead;
}

export function tallyTokens(
  plan: TracePlan,
  { readouts, attribution, byPair }: Decomposition,
  outside: readonly HeadSums[],
  { block, head }: Head,
): TokenTally {
  const { design, pairs, clusters } = plan;
  const heads = attribution.heads[block].length;
  const contribution = attribution.heads[block][head];
  const partOf = (pair: number) => rowOf(byPair[block], pair)[head];
  const distance = (pair: number) => Math.abs(partOf(pair) - contribution);
  const typical = pairs[[...pairs.keys()].reduce((a, b) => (distance(b) < distance(a) ? b : a))];
  const twins: ReadToken[][] = [];
  const totals = new Map<string, ReadToken>();

  function readTokens(row: number, view: BlockView, tokens: readonly TokenView[]): ReadToken[] {
    const fold = design.folds.ofRow[row];
    const readout = headSlice(rowOf(readouts[block], fold), head, heads);
    // Attention sums to 1, so measuring from the head's mean result changes no pair's difference,
    // and a token that only one twin has gets no credit for what every token would have written.
    const usual = dot(readout, headSlice(rowOf(outside[block].scaled, fold), head, heads));
    const values = new Float64Array(view.valuesOf(head));
    const pattern = view.pattern.subarray(head * (view.token + 1));
    return tokens.map(({ text, start, end }) => {
      const read = { text, attention: 0, contribution: 0 };
      for (let token = start; token < end; token++) {
        const written = view.writeScale * dot(readout, values.subarray(token * readout.length));
        read.attention += pattern[token];
        read.contribution += pattern[token] * (written - usual);
      }
      return read;
    });
  }

  return {
    block,
    head,
    add(row, view, tokens) {
      const read = readTokens(row, view, tokens);
      if (row === typical.negative || row === typical.positive) twins[design.labels[row]] = read;
      for (const token of read) {
        const total = totals.get(token.text) ?? { text: token.text, attention: 0, contribution: 0 };
        total.attention += token.attention / design.labels.length;
        total.contribution += gapWeight(plan, row) * token.contribution;
        totals.set(token.text, total);
      }
    },
    finish() {
      const ranked = [...totals.values()].sort(
        (a, b) => Math.abs(b.contribution) - Math.abs(a.contribution),
      );
      return {
        block,
        head,
        contribution,
        interval: ratioOfSums(clusters, partOf, () => 1, design.seed).interval,
        tokens: ranked.slice(0, TOKENS_LISTED),
        otherTokens: ranked.slice(TOKENS_LISTED).reduce((sum, read) => sum + read.contribution, 0),
        example: { pair: typical.name, twins },
      };
    },
  };
}
