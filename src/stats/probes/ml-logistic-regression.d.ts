/** The part of the package that is used here. It ships no types. */
declare module "ml-logistic-regression" {
  import type { Matrix } from "ml-matrix";

  export default class LogisticRegression {
    constructor(options: { numSteps: number; learningRate: number });
    classifiers: { weights: Matrix }[];
    train(rows: Matrix, labels: Matrix): void;
  }
}
