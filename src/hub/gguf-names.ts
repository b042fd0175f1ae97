// Which of the files in a folder or a repository make up one GGUF model.
import { posix } from "node:path";
import { InputError, quote, suggestion } from "../errors.js";

/** llama.cpp's name for a part: NAME-00001-of-00003.gguf. */
const PART = /-(\d{5})-of-(\d{5})(\.gguf)$/i;
/** Image encoders and importance matrices are GGUF files too. */
const NOT_A_MODEL = /mmproj|(^|[/.])imatrix(_\w+)?\.gguf$/i;
const QUANTIZATION =
  /(?<![a-z\d])(UD-)?([IT]?Q\d(_[a-z\d]{1,3})*|B?FP?16|FP?32|MXFP4(_MOE)?|NVFP4)(?![a-z\d])/gi;

/** One model among the GGUF files of a folder or a repository. */
export interface GgufChoice {
  /** What picks it after a colon, the best first: its quantization, its name, its path. */
  tags: string[];
  /** The names of all its parts, whether or not each is there. */
  parts: string[];
}

/** The paths of all the parts that this one belongs with. */
export function partsOf(path: string): string[] {
  const count = Number(PART.exec(path)?.[2]);
  if (!(count > 0)) return [path];
  return Array.from({ length: count }, (_, part) =>
    path.replace(PART, `-${String(part + 1).padStart(5, "0")}-of-$2$3`),
  );
}

/** The models among these names, which have / between folders. */
export function ggufChoices(names: readonly string[]): GgufChoice[] {
  const models = names.filter((name) => /\.gguf$/i.test(name) && !NOT_A_MODEL.test(name));
  const stemOf = (name: string) => name.replace(PART, "$3").replace(/\.gguf$/i, "");
  const choices = [...Map.groupBy(models.toSorted(), stemOf)].map(([stem, files]) => {
    const quantization = stem.match(QUANTIZATION)?.at(-1)?.toUpperCase();
    // Some repositories hold a model both whole and in parts.
    const parts = partsOf(files.find((name) => !PART.test(name)) ?? files[0]);
    const tags = [quantization, posix.basename(stem), stem, parts[0]];
    return { tags: tags.filter((tag) => tag !== undefined), parts };
  });
  return choices.map((choice) => ({
    ...choice,
    tags: choice.tags.filter(
      (tag) => tag === choice.parts[0] || matching(choices, tag).length === 1,
    ),
  }));
}

/** The parts of the model that `tag` picks in a repository. */
export function chooseGguf(repository: string, names: readonly string[], tag: string): string[] {
  const [chosen] = matching(ggufChoices(names), tag);
  if (!chosen) throw unknownGguf(repository, names, tag);
  const missing = chosen.parts.find((part) => !names.includes(part));
  if (missing) throw new InputError(`${repository} lacks ${missing}, a part of ${tag}.`);
  return chosen.parts;
}

/** For a tag that picks no model, or for no tag. It lists those that would. */
export function unknownGguf(
  repository: string,
  names: readonly string[],
  tag?: string,
): InputError {
  const choices = ggufChoices(names);
  if (choices.length === 0) {
    return new InputError(`${repository} has no GGUF model. Leave out the :${tag}.`);
  }
  const tags = choices.map(({ tags }) => tags[0]);
  const example = tags.find((known) => known === "Q4_K_M") ?? tags[0];
  const fault =
    tag === undefined
      ? "has only GGUF weights."
      : `has no single GGUF model called ${quote(tag)}.${suggestion(tag, tags)}`;
  return new InputError(
    `${repository} ${fault} Name one as in ${repository}:${example}. It has: ${tags.join(", ")}.`,
  );
}

function matching(choices: GgufChoice[], tag: string): GgufChoice[] {
  const wanted = tag.toLowerCase();
  return choices.filter(({ tags }) => tags.some((known) => known.toLowerCase() === wanted));
}
