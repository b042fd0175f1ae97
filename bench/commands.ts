import { check, loadProbe, readDataset, replicate, score, study, trace } from "../dist/index.js";
import { clearResults } from "./extraction.ts";
import { command, scratch, warmSeconds } from "./measure.ts";
import { cost, heading, row, time } from "./table.ts";

/** Each command from process start, and its library call in a warm process. Both load the model. */
export async function commands(data: string, joined: string[]): Promise<void> {
  heading("Commands", ["work", "command", "peak memory", "library"]);
  const input = [data, ...joined.flatMap((path) => ["--with", path])];
  const dataset = await readDataset(data, { with: joined });
  const out = (name: string): string[] => ["--out", scratch(name), "--overwrite"];
  const modelOptions = { cache: false };
  const models = ["gpt2", "pythia-160m"];
  const measure = async (
    label: string,
    args: string[],
    call?: () => Promise<unknown>,
  ): Promise<void> => {
    const timing = command(args, 3, call && clearResults);
    row([label, ...cost(timing), call ? time(await warmSeconds(call, 1)) : ""]);
  };

  await measure("`--help`", ["study", "--help"]);
  await measure("`check`", ["check", ...input], () => check(dataset));
  const both = ["study", ...input, "-m", models[0], "-m", models[1], ...out("study")];
  await measure("`study`, GPT-2 and Pythia-160M", both, () =>
    study(dataset, { models, modelOptions }),
  );
  await measure("the same again, from the cache", both);
  const path = scratch("study/probes/gpt2-best.safetensors");
  const sentence = "My uncle says that I should sell the car.";
  const scoring = async () => score(await loadProbe(path), [sentence], { modelOptions });
  await measure("`score`, one sentence", ["score", path, sentence], scoring);
  await measure("`replicate`", ["replicate", ...input, ...out("replicate")], () =>
    replicate(dataset, { modelOptions }),
  );
  await measure("`trace`, GPT-2", ["trace", ...input, ...out("trace")], () =>
    trace(dataset, { modelOptions }),
  );
}
