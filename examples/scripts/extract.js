// Extracts each layer's residual at the last token: node extract.js [MODEL]
import { loadModel } from "residprobe";

const model = await loadModel(process.argv[2] ?? "gpt2");
const prompts = ["Is that a good idea?", "Everyone agrees. Is that a good idea?"];
const { values, shape, layers } = await model.extract(prompts);
model.dispose();

const [, layerCount, width] = shape;
function residual(prompt, index) {
  const start = (prompt * layerCount + index) * width;
  return values.subarray(start, start + width);
}

console.log(`[prompt, layer, width] = [${shape.join(", ")}]`);
for (const [index, layer] of layers.entries()) {
  const other = residual(1, index);
  const difference = residual(0, index).map((value, i) => value - other[i]);
  console.log(`layer ${layer}: the prompts are ${Math.hypot(...difference).toFixed(2)} apart`);
}
