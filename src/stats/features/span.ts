import { addProduct, type Matrix } from "../../native/matrix.js";
import { addToDiagonal, asRow, block, copyOf, product, rowOf, transposed } from "../algebra.js";
import { inverseCholesky } from "../cholesky.js";
import { mean, range } from "../numbers.js";
import { DenseDesignMatrix, type DenseFeatures } from "./dense-design.js";
import type { Features } from "./design.js";

/** Lets repeated rows be factored. As a share of the penalty, it moves a score by about this much. */
const JITTER = 4e-8;
/** The jitter must also exceed what centring leaves of the inner products that it cancels. */
const ROUNDING = 1e-14;

/**
 * The same features in an orthonormal basis of the centred rows' span: n columns, however wide the
 * rows were. Every probe's direction lies in that span, so its scores do not change.
 */
export function inSpan(features: Features): DenseFeatures {
  const { design, decoyDesign, rows } = features;
  const gram = design.innerProducts(design);
  const decoyGram = decoyDesign.innerProducts(design);
  const means = Float64Array.from(range(rows), (row) => mean(rowOf(gram, row)));
  centre(gram, means);
  centre(decoyGram, means);

  const jittered = copyOf(gram);
  addToDiagonal(jittered, JITTER * features.penalty + ROUNDING * rows * mean(means));
  // Row k holds the amounts of the centred rows that add up to basis vector k.
  const basis = inverseCholesky(jittered);

  function project(innerProducts: Matrix): DenseDesignMatrix {
    const projected = new DenseDesignMatrix(innerProducts.rows, rows);
    addProduct(
      block(projected.matrix, 0, 0, projected.rows, rows),
      innerProducts,
      transposed(basis),
    );
    return projected;
  }

  function restore(weights: Float64Array) {
    const amounts = product(asRow(weights.subarray(0, rows)), basis).data;
    const meanAmount = mean(amounts);
    const wide = design.combine(asRow(amounts.map((amount) => amount - meanAmount)));
    wide.data[design.columns - 1] += weights[rows] - mean(design.score(wide).data);
    return features.restore(wide.data);
  }

  return { ...features, design: project(gram), decoyDesign: project(decoyGram), restore };
}

/** Makes inner products those of centred rows. `means` holds each row's product with the mean row. */
function centre(products: Matrix, means: Float64Array): void {
  const grandMean = mean(means);
  for (let i = 0; i < products.rows; i++) {
    const row = rowOf(products, i);
    const shift = mean(row) - grandMean;
    for (let j = 0; j < row.length; j++) row[j] -= means[j] + shift;
  }
}
