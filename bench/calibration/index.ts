import { indicesByKey, mean } from "../../dist/stats/index.js";
import { heading, row } from "../table.ts";
import { CLAIMS, type Run, runScenario } from "./scenarios.ts";

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

/** How often whole studies of simulated data reach a wrong or a right verdict. */
export async function calibration(): Promise<void> {
  for (const claim of CLAIMS) {
    heading(`${claim.title}: ${claim.side} ${percent(claim.bound)}`, [
      "data",
      "share",
      "standard error",
      "first layer's accuracy",
      "guarded",
      "studies",
    ]);
    for (const scenario of claim.scenarios) {
      const runs = await runScenario(claim, scenario, claim.runs);
      const meanOf = (key: Exclude<keyof Run, "kind">) => mean(runs.map((run) => Number(run[key])));
      const share = meanOf("counted");
      const error = Math.sqrt((share * (1 - share)) / runs.length);
      const shares = [share, error, meanOf("accuracy"), meanOf("guarded")];
      row([scenario.name, ...shares.map(percent), countByKind(runs)]);
    }
  }
}

function countByKind(runs: Run[]): string {
  const counts = [...indicesByKey(runs.map(({ kind }) => kind))].map(
    ([kind, own]) => `${kind} ${own.filter((run) => runs[run].counted).length}/${own.length}`,
  );
  return counts.join(", ");
}
