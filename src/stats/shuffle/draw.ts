import { InputError } from "../../errors.js";
import type { Matrix } from "../../native/matrix.js";
import type { Guards } from "../folds.js";
import { LEFT_OUT } from "../folds.js";
import { holdsBothLabels, listGroups } from "../groups.js";
import { indicesByKey, type Numbers } from "../numbers.js";
import { createRandom, type Random } from "../random.js";

/**
 * Label shuffles: draw them once, and use them at every layer and position. Rows whose labels move
 * together form a unit, so a pair costs one sign flip and half the arithmetic.
 */
export interface Shuffles {
  readonly count: number;
  readonly units: number;
  /** [units, count + 1] of -1 and 1. Column 0 is the real labels. */
  readonly signs: Int8Array;
  /** A row's signed label is its orientation times its unit's sign. */
  readonly unitOf: Int32Array;
  readonly orientations: Int8Array;
  /** Labels are exchanged only within a stratum. */
  readonly stratumOf: Int32Array;
  /** The rows of each fold, with each stratum's rows together. */
  readonly folds: readonly number[][];
  /** For each of those, its rows and then its guards: all that its fit must not see. */
  readonly unseen: readonly number[][];
}

interface Stratum {
  /** The rows of each unit. */
  units: number[][];
  isPair: boolean;
}

/** `count` defaults to 9,999, or 999 above 1,000 rows. Each group must lie in one fold. */
export function drawShuffles(
  labels: Numbers,
  groups: Numbers,
  folds: Numbers,
  options: { seed: number; count?: number; guards?: Guards },
): Shuffles {
  const { seed, guards, count = labels.length > 1000 ? 999 : 9999 } = options;
  const random = createRandom(seed);
  const strata = listStrata(labels, groups, folds);
  const units = strata.reduce((sum, stratum) => sum + stratum.units.length, 0);
  const signs = new Int8Array(units * (count + 1));
  const unitOf = new Int32Array(labels.length);
  const orientations = new Int8Array(labels.length);
  const stratumOf = new Int32Array(labels.length);

  let unit = 0;
  for (const [index, stratum] of strata.entries()) {
    const real = Int8Array.from(stratum.units, ([first]) => 2 * labels[first] - 1);
    fillColumns(signs.subarray(unit * (count + 1)), real, count, stratum.isPair, random);
    for (const rows of stratum.units) {
      for (const row of rows) {
        unitOf[row] = unit;
        orientations[row] = labels[row] === labels[rows[0]] ? 1 : -1;
        stratumOf[row] = index;
      }
      unit++;
    }
  }

  const members = [...indicesByKey(folds).values()];
  for (const rows of members) rows.sort((a, b) => stratumOf[a] - stratumOf[b]);
  const unseen = members.map((rows) => rows.concat(guards?.get(folds[rows[0]]) ?? []));
  return { count, units, signs, unitOf, orientations, stratumOf, folds: members, unseen };
}

/** A group that holds both labels is shuffled within itself. The rest move whole, within their fold. */
function listStrata(labels: Numbers, groups: Numbers, folds: Numbers): Stratum[] {
  const mixed: Stratum[] = [];
  const byFold = new Map<number, Stratum>();
  for (const group of listGroups(labels, groups)) {
    const { rows } = group;
    const fold = folds[rows[0]];
    if (fold === LEFT_OUT || rows.some((row) => folds[row] !== fold)) {
      throw new InputError(`Group ${groups[rows[0]]} must lie in one fold to be shuffled.`);
    }
    if (holdsBothLabels(group)) {
      const isPair = rows.length === 2;
      mixed.push({ units: isPair ? [rows] : rows.map((row) => [row]), isPair });
    } else {
      const stratum = byFold.get(fold) ?? { units: [], isPair: false };
      stratum.units.push(rows);
      byFold.set(fold, stratum);
    }
  }
  return [...mixed, ...byFold.values()];
}

function fillColumns(
  signs: Int8Array,
  real: Int8Array,
  count: number,
  isPair: boolean,
  random: Random,
): void {
  const drawn = real.slice();
  for (let column = 0; column <= count; column++) {
    for (let unit = 0; unit < drawn.length; unit++)
      signs[unit * (count + 1) + column] = drawn[unit];
    if (isPair) drawn[0] = 2 * random.below(2) - 1;
    else random.shuffle(drawn);
  }
}

/** Some neighbouring columns of the shuffles: as many as stay in the processor's cache together. */
export class Batch {
  constructor(
    readonly shuffles: Shuffles,
    readonly start: number,
    readonly size: number,
  ) {}

  signsOfUnit(unit: number): Int8Array {
    const offset = unit * (this.shuffles.count + 1) + this.start;
    return this.shuffles.signs.subarray(offset, offset + this.size);
  }
}

/**
 * Refits ridge regression on every fold for every shuffle in a batch. It yields held-out scores,
 * [rows, shuffles], for rows in the order of `shuffles.folds`, each valid until the next.
 */
export type Refit = (batch: Batch) => AsyncGenerator<{ rows: number[]; scores: Matrix }>;
