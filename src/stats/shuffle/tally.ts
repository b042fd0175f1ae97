import type { Matrix } from "../../native/matrix.js";
import { rowOf } from "../algebra.js";
import { creditOf } from "../metrics.js";
import type { Batch } from "./draw.js";

/** Running sums over rows, one for each shuffle in a batch. Add each stratum's rows together. */
export class Tally {
  private readonly meanSigns: Float64Array;
  private readonly credits: Float64Array;
  private readonly signedCredits: Float64Array;
  // Sums of products, each centred as its stratum closes.
  private readonly signBySign: Float64Array;
  private readonly signByScore: Float64Array;
  private readonly scoreByScore: Float64Array;
  // The open stratum.
  private readonly signSums: Float64Array;
  private readonly scoreSums: Float64Array;
  private stratum = -1;
  private stratumSize = 0;

  constructor(private readonly batch: Batch) {
    const sums = () => new Float64Array(batch.size);
    this.meanSigns = meanSigns(batch);
    this.credits = sums();
    this.signedCredits = sums();
    this.signBySign = sums();
    this.signByScore = sums();
    this.scoreByScore = sums();
    this.signSums = sums();
    this.scoreSums = sums();
  }

  /** `scores` is [rows, shuffles]. */
  add(rows: readonly number[], scores: Matrix): void {
    const { unitOf, orientations } = this.batch.shuffles;
    for (let i = 0; i < rows.length; i++) {
      const [row, next] = [rows[i], rows[i + 1]];
      const isPair = unitOf[row] === unitOf[next] && orientations[row] !== orientations[next];
      if (isPair) this.addPair(row, rowOf(scores, i), rowOf(scores, ++i));
      else this.addRow(row, rowOf(scores, i));
    }
  }

  /** A pair is a stratum, so centring leaves the difference in scores. Its first row has its sign. */
  private addPair(row: number, scores: Float64Array, twinScores: Float64Array): void {
    const { meanSigns, credits, signedCredits, signBySign, signByScore, scoreByScore } = this;
    const signs = this.batch.signsOfUnit(this.batch.shuffles.unitOf[row]);
    for (let k = 0; k < scores.length; k++) {
      const sign = signs[k];
      const credit = creditOf(sign * (scores[k] - meanSigns[k]));
      const twinCredit = creditOf(sign * (meanSigns[k] - twinScores[k]));
      const difference = scores[k] - twinScores[k];
      credits[k] += credit + twinCredit;
      signedCredits[k] += sign * (credit - twinCredit);
      signBySign[k] += 2;
      signByScore[k] += sign * difference;
      scoreByScore[k] += (difference * difference) / 2;
    }
  }

  private addRow(row: number, scores: Float64Array): void {
    const { unitOf, orientations, stratumOf } = this.batch.shuffles;
    if (stratumOf[row] !== this.stratum) this.closeStratum();
    this.stratum = stratumOf[row];
    this.stratumSize++;

    const { meanSigns, credits, signedCredits, signByScore, scoreByScore, signSums, scoreSums } =
      this;
    const unitSigns = this.batch.signsOfUnit(unitOf[row]);
    const orientation = orientations[row];
    for (let k = 0; k < scores.length; k++) {
      const sign = orientation * unitSigns[k];
      const score = scores[k] - meanSigns[k];
      const credit = creditOf(sign * score);
      credits[k] += credit;
      signedCredits[k] += sign * credit;
      signByScore[k] += sign * score;
      scoreByScore[k] += score * score;
      signSums[k] += sign;
      scoreSums[k] += score;
    }
  }

  private closeStratum(): void {
    const { signBySign, signByScore, scoreByScore, signSums, scoreSums, stratumSize } = this;
    if (stratumSize === 0) return;
    const share = 1 / stratumSize;
    for (let k = 0; k < signSums.length; k++) {
      signBySign[k] += stratumSize - signSums[k] * signSums[k] * share;
      signByScore[k] -= signSums[k] * scoreSums[k] * share;
      scoreByScore[k] -= scoreSums[k] * scoreSums[k] * share;
    }
    signSums.fill(0);
    scoreSums.fill(0);
    this.stratumSize = 0;
  }

  /** The correlation of labels with scores within strata, and the balanced accuracy. */
  finish(): { separations: Float64Array; accuracies: Float64Array } {
    this.closeStratum();
    const { credits, signedCredits, signBySign, signByScore, scoreByScore } = this;
    const rows = this.batch.shuffles.unitOf.length;
    return {
      separations: signByScore.map((covariance, k) => {
        const variances = Math.max(0, signBySign[k] * scoreByScore[k]);
        return covariance / (Math.sqrt(variances) + 1e-9);
      }),
      accuracies: this.meanSigns.map((meanSign, k) => {
        const onPositives = (credits[k] + signedCredits[k]) / (rows * (1 + meanSign));
        const onNegatives = (credits[k] - signedCredits[k]) / (rows * (1 - meanSign));
        return (onPositives + onNegatives) / 2;
      }),
    };
  }
}

/** Scores are cut at the mean signed label, which changes when groups of unequal size trade labels. */
function meanSigns(batch: Batch): Float64Array {
  const { units, unitOf, orientations } = batch.shuffles;
  const netRows = new Int32Array(units);
  for (let row = 0; row < unitOf.length; row++) netRows[unitOf[row]] += orientations[row];
  const sums = new Float64Array(batch.size);
  for (const [unit, net] of netRows.entries()) {
    if (net === 0) continue;
    const signs = batch.signsOfUnit(unit);
    for (let k = 0; k < sums.length; k++) sums[k] += net * signs[k];
  }
  return sums.map((sum) => sum / unitOf.length);
}
