// Python's `\b\w\w+\b`, which is scikit-learn's default.
const WORD = /[\p{L}\p{N}_]{2,}/gu;

/** The TF-IDF cosine of each pair of texts, fitted on all of them with scikit-learn's defaults. */
export function tfidfCosines(pairs: readonly (readonly [string, string])[]): number[] {
  const counted = pairs.map((pair) =>
    pair.map((text) => tally(text.toLowerCase().match(WORD) ?? [])),
  );
  const textsWith = tally(counted.flat().flatMap((counts) => [...counts.keys()]));

  function innerProduct(first: Map<string, number>, second: Map<string, number>): number {
    let sum = 0;
    for (const [word, count] of first) {
      const rarity = Math.log((1 + 2 * pairs.length) / (1 + (textsWith.get(word) ?? 0))) + 1;
      sum += count * (second.get(word) ?? 0) * rarity ** 2;
    }
    return sum;
  }

  return counted.map(([first, second]) => {
    const lengths = Math.sqrt(innerProduct(first, first) * innerProduct(second, second));
    return lengths > 0 ? innerProduct(first, second) / lengths : 0;
  });
}

function tally(words: readonly string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}
