import { describe, expect, it } from "vitest";
import { CLAIMS, runScenario } from "../../bench/calibration/scenarios.ts";

const RUNS = 40;

describe.each(CLAIMS)("$title", (claim) => {
  const { side, bound, scenarios } = claim;
  // So few studies catch only a rule that is far off. `npm run bench -- calibration` runs them all.
  const error = Math.sqrt((bound * (1 - bound)) / RUNS);

  it.each(scenarios)(`is ${side} ${bound}, within two standard errors: $name`, async (scenario) => {
    const runs = await runScenario(claim, scenario, RUNS);
    const share = runs.filter(({ counted }) => counted).length / RUNS;
    expect(side === "at most" ? share - bound : bound - share).toBeLessThan(2 * error);
  });
});
