import { loadModel, toDataset } from "../dist/index.js";
import { findAnswerTokens } from "../dist/study/answers.js";
import { patchLayers } from "../dist/study/trace/patching.js";
import { planTrace } from "../dist/study/trace/plan.js";
import { command, peer, saveJson, warmSeconds } from "./measure.js";
import { heading, memory, row, versus } from "./table.js";
import { FAMILIES } from "./workloads.js";

export async function generation(texts: string[]): Promise<void> {
  const columns = ["model", "prompts", "library, warm", "command", "peak memory", "same text"];
  heading("15 greedy tokens: residprobe / batched transformers", columns);
  for (const { name, repository } of FAMILIES) {
    for (const prompts of [texts.slice(0, 1), texts.slice(0, 100)]) {
      const path = saveJson("prompts.json", prompts);
      const theirs = peer("language_model.py", ["generate", repository, path]);
      const model = await loadModel(name, { cache: false, chat: false });
      const warm = await warmSeconds(() => model.generate(prompts), 3);
      model.dispose();
      const cold = command(["generate", path, "-m", name, "--no-chat", "--no-cache", "--json"]);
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
  const records = twins.flatMap((negative, i) =>
    i % 2 ? [] : [{ negative, positive: twins[i + 1] }],
  );
  const plan = planTrace(toDataset(records), {
    answers: ["Yes", "No"],
    answerPrompt: "\nYes or No?\nAnswer:",
  });
  const [{ name, repository }] = FAMILIES;
  const model = await loadModel(name, { cache: false });
  const answers = findAnswerTokens(plan.question, model.tokenizer);
  const warm = await warmSeconds(async () => {
    const { patching } = await patchLayers(plan, model, answers);
    if (patching.pairs === 0) throw new Error(patching.sentence);
  }, 3);
  model.dispose();
  const asked = saveJson(
    "prompts.json",
    twins.map((text) => text + plan.question.answerPrompt),
  );
  const theirs = peer("language_model.py", ["patch", repository, asked]);
  row([name, String(records.length), versus(warm, theirs.warmSeconds)]);
}
