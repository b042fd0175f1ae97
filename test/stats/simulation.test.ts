import { describe, expect, it } from "vitest";
import { DESIGNS, meanAccuracy, shareFound } from "./simulation.js";

describe.each(DESIGNS)("$name", (design) => {
  it("raises few false alarms over six layers", async () => {
    // At a true rate of 5%, more than 5 alarms in 40 runs has a chance of 1.4%.
    expect(await shareFound(design, 0, 40)).toBeLessThanOrEqual(5 / 40);
  });

  it("finds an effect of 3 every time", async () => {
    expect(await shareFound(design, 3, 5)).toBe(1);
  });

  it.each([0, 2, 4])("has the known accuracy at an effect of %i", async (effect) => {
    const accuracy = await meanAccuracy(design, effect, 10);
    expect(Math.abs(accuracy - design.accuracies[effect / 2])).toBeLessThan(0.06);
  });
});
