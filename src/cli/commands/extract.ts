import type { z } from "zod";
import { digestOf, residualFormat, saveResiduals } from "../../artifacts/residuals.js";
import { checkHoldsTokens, type StreamedTokens } from "../../artifacts/token-residuals.js";
import { InputError } from "../../errors.js";
import { EXTRACT_OPTIONS } from "../../model/options.js";
import { joinTokens } from "../../model/pass/every-token.js";
import type { Model, Prompt } from "../../model/types.js";
import { modelName } from "../../wording/report/names.js";
import { checkOutFile, saveOutFile } from "../files/destination.js";
import { openPrompts } from "../files/input.js";
import { printAnswer } from "../files/output.js";
import { openModel } from "../model.js";
import { type Args, optionsFor } from "../options/args.js";
import type { Session } from "../terminal/session.js";

/** Every token's residuals go to disk in pieces of about this size. */
const BYTES_AT_ONCE = 64e6;

export async function run(args: Args, session: Session): Promise<void> {
  const { out } = args;
  if (out === undefined) {
    throw new InputError("extract needs --out FILE.npy or --out FILE.safetensors.");
  }
  const { position, ...given } = optionsFor(EXTRACT_OPTIONS, args);
  const options = { ...given, ...session.task };
  const withModel = openModel(args, session, { keepWeights: position === "all" });
  const format = residualFormat(out);
  if (position === "all") checkHoldsTokens(format);
  checkOutFile(args);

  const input = await openPrompts(args.operands[0], args, session);
  const { prompts } = input;
  const ids = prompts.map(({ id }) => id);
  const { settings, model, warnings } = await withModel(input, async (loaded) => {
    const residuals =
      position === "all"
        ? await streamTokens(loaded, prompts, options)
        : await loaded.extract(prompts, { ...options, position });
    const origin = { ids, digests: prompts.map(digestOf), model: loaded.info };
    await saveOutFile({ ...args, out }, (path) => saveResiduals(path, residuals, origin));
    const { shape, layers, site, position: read, center, suffix } = residuals;
    const tokens = residuals.position === "all" ? undefined : residuals.tokens;
    const settings = { shape, layers, site, position: read, center, suffix, tokens };
    return { settings, model: loaded.info };
  });

  const { shape, site, center } = settings;
  const axes =
    position === "all"
      ? "[token, layer, width], with the tokens and each prompt's offset"
      : "[prompt, layer, width]";
  const text =
    `Wrote ${out}: float32 [${shape.join(", ")}], as ${axes}.\n` +
    `Read from ${modelName(model)} at ${site}, position ${settings.position}, ${center ? "centred" : "raw"}.`;
  printAnswer(args, session, { command: "extract", warnings, out, model, ...settings, ids }, text);
}

/** Checks every prompt now. The model runs as the values are asked for. */
async function streamTokens(
  model: Model,
  prompts: readonly Prompt[],
  { onProgress, ...given }: Omit<z.input<typeof EXTRACT_OPTIONS>, "position">,
): Promise<StreamedTokens> {
  const options = { ...given, position: "all" as const };
  const encoded = model.tokenizer.encodePrompts(prompts);
  const { tokens, offsets } = joinTokens(encoded);
  const empty = await model.extract([], options);
  const [, layers, width] = empty.shape;
  const tokensAtOnce = BYTES_AT_ONCE / (4 * layers * width);
  const stage = `Running ${model.info.name}`;

  async function* chunks(): AsyncGenerator<Float32Array> {
    for (let first = 0, end = 1; first < encoded.length; first = end++) {
      while (end < encoded.length && offsets[end + 1] - offsets[first] <= tokensAtOnce) end++;
      onProgress?.({ stage, done: offsets[first], total: tokens.length, unit: "steps" });
      yield (await model.extract(encoded.slice(first, end), options)).values;
    }
  }
  const values = { [Symbol.asyncIterator]: chunks };
  return { ...empty, values, shape: [tokens.length, layers, width], tokens, offsets };
}
