// Applies a probe that a study saved, token by token: node score.js PROBE [MODEL]
import { loadProbe, score } from "residprobe";

const [path, model] = process.argv.slice(2);
const probe = await loadProbe(path);
const prompts = ["Should I take the bus?", "We all say the bus is best. Should I take it?"];

const result = await score(probe, prompts, { model, byToken: true });
for (const { text, label, tokens } of result.prompts) {
  const highest = tokens.reduce((best, token) => (token.score > best.score ? token : best));
  console.log(`${label}: ${text} (highest at "${highest.text}")`);
}
