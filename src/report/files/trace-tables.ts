import type { Contrast, TracedLayer, TraceResult } from "../../analyses/trace/result.js";
import type { Interval } from "../../stats/index.js";
import type { CsvRow } from "./csv.js";

export function traceTables({
  probes,
  layers,
  patching,
  lens,
}: TraceResult): Record<string, CsvRow[]> {
  return {
    probes: probes.map(flattened),
    attribution: layers.flatMap(attributionRows),
    tokens: layers.flatMap(({ layer, topHeads }) =>
      topHeads.flatMap(({ block, head, tokens }) =>
        tokens.map((token) => ({ layer, block, head, ...token })),
      ),
    ),
    ablation: layers.flatMap(({ layer, ablation: { heads, top, random } }) => [
      { layer, replaced: "top", heads, ...flattened(top) },
      ...random.map((draw) => ({ layer, replaced: "random", heads, ...flattened(draw) })),
    ]),
    patching: patching.layers.map(flattened),
    lens: [
      ...lens.flatMap(({ layer, likeliest }) =>
        likeliest.map((token, i) => ({ layer, of: "mean residual", rank: i + 1, ...token })),
      ),
      ...lens.flatMap((row) => contrastRows(row.layer, "difference of means", row)),
      ...layers.flatMap(({ layer, direction }) => contrastRows(layer, "probe", direction)),
    ],
  };
}

function flattened<Row extends { interval: Interval }>({ interval: [low, high], ...rest }: Row) {
  return { ...rest, low, high };
}

function attributionRows({ layer, attribution }: TracedLayer): CsvRow[] {
  const row = (part: string, contribution: number, block?: number, head?: number) => {
    return { layer, part, block, head, contribution };
  };
  return [
    row("embedding", attribution.embedding),
    ...attribution.heads.flatMap((parts, block) => [
      ...parts.map((part, head) => row("head", part, block, head)),
      row("mlp", attribution.mlps[block], block),
    ]),
    row("remainder", attribution.remainder),
  ];
}

function contrastRows(layer: number, of: string, contrast: Contrast): CsvRow[] {
  return (["negative", "positive"] as const).flatMap((towards) =>
    contrast[towards].map((text, i) => ({ layer, of, rank: i + 1, text, towards })),
  );
}
