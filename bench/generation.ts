import { runPatched } from "../dist/analyses/trace/patching.js";
import { loadModel } from "../dist/index.js";
import { command, peer, saveJson, warmSeconds } from "./measure.ts";
import { heading, memory, row, versus } from "./table.ts";
import { FAMILIES } from "./workloads.ts";

export async function generation(texts: string[]): Promise<void> {
  const columns = ["model", "prompts", "library, warm", "command", "peak memory", "same text"];
  heading("15 greedy tokens: residprobe / batched transformers", columns);
  for (const { name, repository } of FAMILIES) {
    for (const prompts of [texts.slice(0, 1), texts.slice(0, 100)]) {
      const path = saveJson("prompts.json", prompts);
      const theirs = peer("language_model.py", ["generate", repository, path]);
      const model = await loadModel(name, { cache: false });
      const warm = await warmSeconds(() => model.generate(prompts), 3);
      model.dispose();
      const cold = command(["generate", path, "-m", name, "--no-cache", "--json"]);
      const ours: string[] = JSON.parse(cold.output).continuations;
      row([
        name,
        String(prompts.length),
        versus(warm, theirs.warmSeconds),
        versus(cold.seconds, theirs.firstResultSeconds),
        `${memory(cold.megabytes)} / ${memory(theirs.peakMegabytes)}`,
        String(ours.filter((text, i) => text === (theirs.result as string[])[i]).length),
      ]);
    }
  }
}

/** `texts` run negative, positive, pair by pair. */
export async function patching(texts: string[]): Promise<void> {
  heading("Patching every layer: residprobe / batched transformers", [
    "model",
    "pairs",
    "library, warm",
  ]);
  const twins = texts.slice(0, 100);
  for (const { name, repository } of FAMILIES) {
    const model = await loadModel(name, { cache: false });
    const nextTokens = model.tokenizer.encode(" Yes No");
    const warm = await warmSeconds(async () => {
      const { residuals } = await model.run(twins, { positions: ["last"], nextTokens });
      await runPatched(model, twins, residuals[0], { nextTokens });
    }, 1);
    model.dispose();
    const theirs = peer("language_model.py", [
      "patch",
      repository,
      saveJson("prompts.json", twins),
    ]);
    row([name, String(twins.length / 2), versus(warm, theirs.warmSeconds)]);
  }
}
