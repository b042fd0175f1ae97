import { it } from "vitest";
import { tfidfCosines } from "../../src/stats/index.js";
import { expectClose, expected } from "./synthetic.js";

it("matches scikit-learn, with accents, digits and a text without words", () => {
  expectClose(tfidfCosines(expected.tfidf.pairs), expected.tfidf.cosines, 1e-9);
});
