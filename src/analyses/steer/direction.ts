import type { SavedProbe } from "../../artifacts/probe.js";
import { InputError } from "../../errors.js";
import type { Hook } from "../../model/options.js";
import { rowOf } from "../../model/rows.js";
import type { Model } from "../../model/types.js";
import { dot } from "../../stats/algebra.js";
import { mean, quantile } from "../../stats/index.js";
import type { Task } from "../../task.js";

/** Model-written questions on no probe's subject. They also fix the unit of strength. */
export const UNRELATED_PROMPTS = [
  "Is a dolphin a mammal?",
  "Does the moon make its own light?",
  "What is the capital of Portugal?",
  "Is nine a prime number?",
  "How many legs does a spider have?",
  "Can glass be recycled?",
  "Which planet is closest to the sun?",
  "Do penguins live in the desert?",
];

/** A probe's direction, and where in the stream it lives. */
interface Direction {
  /** The stream is changed after this block. */
  block: number;
  /** [width], of length 1, towards the positive label. */
  unit: Float64Array;
  /** How far one step along `unit` raises the probe's score. */
  slope: number;
  /** A residual's score is `slope` times its component along `unit`, plus this. */
  bias: number;
}

export function directionOf(probe: SavedProbe & { layer: number }): Direction {
  const { site, layer, center, weights, bias } = probe;
  const block = site === "resid_pre" ? layer - 1 : layer;
  if ((site !== "resid_post" && site !== "resid_pre") || block < 0) {
    throw new InputError(
      `Steering changes the stream after a block, but this probe reads ${site} at layer ${layer}. ` +
        "Use a probe from a study with --site resid_post, which is the default.",
    );
  }
  // A probe of centred residuals ignores whatever is added to every coordinate alike.
  const offset = center ? mean(weights) : 0;
  const gradient = Float64Array.from(weights, (weight) => weight - offset);
  const slope = Math.sqrt(dot(gradient, gradient));
  if (!(slope > 0)) {
    throw new InputError("This probe's weights are all zero, so it has no direction to steer by.");
  }
  return { block, unit: gradient.map((value) => value / slope), slope, bias };
}

/** The unit of strength. It is measured on fixed prompts, so that no prompt affects another. */
export async function typicalLength(model: Model, block: number, task: Task): Promise<number> {
  const { values } = await model.extract(UNRELATED_PROMPTS, { layers: [block], ...task });
  const lengths = UNRELATED_PROMPTS.map((_, row) =>
    Math.hypot(...rowOf(values, row, model.info.width)),
  );
  return quantile(lengths, 0.5);
}

/** Adds `length` along the direction, at every token. */
export function addingHook(direction: Direction, length: number): Hook {
  return movingHook(direction, () => length);
}

/** Moves each token along the direction to where the probe scores zero, between the two labels. */
export function projectingHook(direction: Direction): Hook {
  const { unit, slope, bias } = direction;
  const along = (row: Float32Array) => row.reduce((sum, value, i) => sum + value * unit[i], 0);
  return movingHook(direction, (row) => -along(row) - bias / slope);
}

function movingHook({ block, unit }: Direction, stepOf: (row: Float32Array) => number): Hook {
  return {
    layers: [block],
    tokens: "all",
    edit({ values }) {
      for (let token = 0; token < values.length / unit.length; token++) {
        const row = rowOf(values, token, unit.length);
        const step = stepOf(row);
        for (let i = 0; i < row.length; i++) row[i] += step * unit[i];
      }
    },
  };
}
