import type { Timing } from "./measure.ts";

export function heading(title: string, columns: string[]): void {
  console.log(`\n### ${title}\n`);
  row(columns);
  row(columns.map(() => "---"));
}

export function row(cells: string[]): void {
  console.log(`| ${cells.join(" | ")} |`);
}

export const time = (seconds: number): string =>
  seconds < 1 ? `${Math.round(1000 * seconds)} ms` : `${seconds.toPrecision(3)} s`;

export const memory = (megabytes: number): string => `${Math.round(megabytes)} MB`;

export const cost = ({ seconds, megabytes }: Timing): string[] => [
  time(seconds),
  memory(megabytes),
];

export const versus = (ours: number, peer: number): string =>
  `${time(ours)} / ${time(peer)} = **${(peer / ours).toFixed(1)}x**`;
