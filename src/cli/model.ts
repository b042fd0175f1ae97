import { withModel } from "../analyses/models.js";
import type { Prompts } from "../data/dataset.js";
import { MODEL_OPTIONS, type ModelOptions } from "../model/options.js";
import type { Model } from "../model/types.js";
import { type Args, optionsFor } from "./options/args.js";
import type { Session } from "./terminal/session.js";

/**
 * Checks the model's flags now. The function that it returns loads the model for some work on
 * prompts, and adds the warnings about them to the result.
 */
export function openModel(args: Args, session: Session, defaults?: ModelOptions) {
  const loading = { ...defaults, ...optionsFor(MODEL_OPTIONS, args) };
  return <Result extends object>(
    input: Pick<Prompts, "prompts" | "warnings">,
    work: (model: Model) => Promise<Result>,
  ) =>
    withModel(String(args.model ?? "gpt2"), loading, session.task, async (model) => {
      const warnings = [...input.warnings, ...model.tokenizer.warnings(input.prompts)];
      warnings.forEach(session.warn);
      return { warnings, ...(await work(model)) };
    });
}
