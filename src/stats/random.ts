import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { mersenne } from "pure-rand/generator/mersenne";

export interface Random {
  /** Uniform on [0, 1). */
  uniform(): number;
  /** Uniform on 0 to `count - 1`. */
  below(count: number): number;
  normal(): number;
  /** Fills with -1 and 1. */
  fillSigns(values: Float64Array): void;
  /** Shuffles in place. */
  shuffle<T extends { length: number; [index: number]: unknown }>(items: T): T;
}

/** MT19937. `below` and `shuffle` draw as NumPy's `RandomState` does, to repeat scikit-learn's splits. */
export function createRandom(seed: number): Random {
  const generator = mersenne(seed);
  const uniform = () => uniformFloat64(generator);

  function below(count: number): number {
    if (count <= 1) return 0;
    const mask = -1 >>> Math.clz32(count - 1);
    for (;;) {
      const drawn = generator.next() & mask;
      if (drawn < count) return drawn;
    }
  }

  return {
    uniform,
    below,
    // Box and Muller's transform.
    normal: () => Math.sqrt(-2 * Math.log(1 - uniform())) * Math.cos(2 * Math.PI * uniform()),
    fillSigns(values) {
      let bits = 0;
      for (let i = 0; i < values.length; i++, bits >>>= 1) {
        if (i % 32 === 0) bits = generator.next();
        values[i] = 2 * (bits & 1) - 1;
      }
    },
    shuffle(items) {
      for (let i = items.length - 1; i > 0; i--) {
        const j = below(i + 1);
        const item = items[i];
        items[i] = items[j];
        items[j] = item;
      }
      return items;
    },
  };
}
