// Prints a hash of many integer products for each kernel level of the addon at argv[2].
import { createHash } from "node:crypto";
import { createRequire } from "node:module";

const { levels, Engine } = createRequire(import.meta.url)(process.argv[2]);

const values = (length, step) => Float32Array.from({ length }, (_, i) => ((i * step) % 101) - 50);

async function product(engine, shape, rows) {
  const { inputs, outputs } = shape;
  const matrix = { ...shape, packed: new Uint8Array(engine.packedBytes(shape)) };
  const weights = new Uint8Array(values(inputs * outputs, 37).buffer);
  await engine.pack({ matrix, values: weights, dtype: "F32", firstOutput: 0, outputs });
  const output = new Float32Array(rows * outputs);
  await engine.project({ input: values(rows * inputs, 59), rows, width: inputs, matrix, output });
  return output;
}

const hashes = {};
for (const level of levels) {
  const engine = new Engine({ level, threads: 3 });
  const hash = createHash("sha256");
  for (const precision of ["q16", "q8"]) {
    for (const inputs of [1, 31, 33, 200, 768]) {
      for (let rows = 1; rows <= 25; rows++) {
        hash.update(await product(engine, { precision, inputs, outputs: 3 * rows - 2 }, rows));
      }
    }
  }
  engine.dispose();
  hashes[level] = hash.digest("hex");
}
console.log(JSON.stringify(hashes));
