// Sees every token's residual as each layer finishes, and keeps none: node stream.js [MODEL]
import { loadModel } from "residprobe";

const model = await loadModel(process.argv[2] ?? "gpt2");
const { layers, width } = model.info;
const longest = new Array(layers).fill(0);

await model.capture(["Is that a good idea?", "Should I take the bus?"], {
  position: "all",
  signal: AbortSignal.timeout(60_000),
  onResidual({ layer, values }) {
    for (let start = 0; start < values.length; start += width) {
      const length = Math.hypot(...values.subarray(start, start + width));
      longest[layer] = Math.max(longest[layer], length);
    }
  },
});
model.dispose();

for (const [layer, length] of longest.entries()) {
  console.log(`layer ${layer}: the longest residual is ${length.toFixed(2)}`);
}
