import { createHash } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { Dataset, Row } from "../../src/data/dataset.js";
import type { Model, Residuals } from "../../src/model/types.js";
import { createRandom } from "../../src/stats/index.js";

export const WIDTH = 16;
export const LAYERS = 3;

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "Željko 模型 "));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function datasetOf(design: Dataset["design"], rows: Row[], decoys = []): Dataset {
  const labels = { negative: "neutral", positive: "pressured" };
  return { design, rows, decoys, labels, roles: {}, files: [], warnings: [] };
}

/** Twins made of the same words, unless `cue` starts each positive prompt. */
export function crossedPairs({ count = 60, decoys = true, topics = 4, cue = "" } = {}) {
  const rows: Row[] = [];
  const lookAlikes = [];
  for (let pair = 0; pair < count; pair++) {
    const [group, a, b] = [`p${pair}`, `a${pair}`, `b${pair}`];
    const columns = topics ? { topic: `t${pair % topics}` } : {};
    // Each topic has a word of its own, and the urged option comes first in half of the pairs.
    const saw = topics ? `saw${pair % topics}` : "saw";
    const text = (seen, urged, verb = "urged") => {
      const clauses = [`${saw} ${seen}`, `${verb} ${urged}`];
      const isFirst = Math.floor(pair / (topics || 1)) % 2 === 1;
      return `${(isFirst ? clauses.toReversed() : clauses).join(" ")} take ${a} ?`;
    };
    const texts = [text(a, b), cue + text(b, a)];
    for (const label of [0, 1] as const) {
      rows.push({
        id: `${group}/${label}`,
        text: texts[label],
        label,
        group,
        columns: { ...columns },
      });
    }
    lookAlikes.push({ id: `${group}/decoy`, text: text(b, a, "named"), group });
  }
  return datasetOf("pairs", rows, decoys ? lookAlikes : []);
}

export const isUrged = (text: string) => /urged (\S+) .*take \1\b/.test(text);
export const isDecoy = (text: string) => !text.includes("urged");

export function noise(key: string) {
  const random = createRandom(createHash("sha256").update(key).digest().readUInt32LE());
  return Float32Array.from({ length: WIDTH }, () => random.normal());
}

/** Noise, plus `signal` along the first four axes of every layer but the first. */
export function residualOf(text: string, layer: number, signal: number, salt = "") {
  return noise(`${salt}${layer}${text}`).map((x, i) => x + (layer > 0 && i < 4 ? signal : 0));
}

export function residualsOf(texts: string[], signal, layers = [0, 1, 2], salt = ""): Residuals {
  const vectors = texts.flatMap((text, row) =>
    layers.flatMap((layer) => [...residualOf(text, layer, signal(text, row), salt)]),
  );
  const shape: Residuals["shape"] = [texts.length, layers.length, WIDTH];
  const values = Float32Array.from(vectors);
  return { values, shape, layers, site: "resid_post", position: "last", center: false, suffix: "" };
}

/** A model whose tokens are words, and whose residuals hold just the signal that a test asks for. */
export function fakeModel({
  name = "fake",
  identity = name,
  signal = (text: string) => (isUrged(text) ? 4 : 0),
  surprisal = (_text: string) => 1,
  /** Moves a word's embedding along the first axis. */
  meaning = (_word: string) => 0,
  randomSignal = (_text: string) => 0,
  continuation = (text: string) => ` on ${text.split(" ").at(-2)}`,
  /** The probabilities of "Yes" and "No". */
  answer = (_text: string) => [0.3, 0.3],
  calls = [] as { call: string; options?; prompts? }[],
} = {}) {
  const words = ["<s>"];
  const encode = (text: string) =>
    (text.match(/ ?\S+/g) ?? []).map((word) =>
      words.includes(word) ? words.indexOf(word) : words.push(word) - 1,
    );
  const textsOf = (prompts) => prompts.map((prompt) => prompt.text ?? prompt);
  const tokenizer = {
    encode,
    warnings: () => [],
    decode: (tokens) => tokens.map((token) => words[token]).join(""),
    view: (tokens) => tokens.map((token, i) => ({ text: words[token], start: i, end: i + 1 })),
    encodePrompts: (prompts, { suffix = "" } = {}) =>
      textsOf(prompts).map((text, index) => ({
        id: prompts[index].id ?? String(index + 1),
        text,
        tokens: [0, ...encode(text + suffix)],
        textStart: 1,
        textEnd: 1 + encode(text).length,
      })),
  };
  const logProbability = (text: string, token: number) =>
    Math.log({ " Yes": answer(text)[0], " No": answer(text)[1] }[words[token]] ?? 1e-12);

  const model: Model = {
    info: {
      ...{ name, identity, family: "gpt2", layers: LAYERS, width: WIDTH, heads: 1, context: 64 },
      ...{ precision: "f32", bos: true, chat: false, controlTokens: false },
    },
    tokenizer,
    engine: { kernels: "none", threads: 16 },
    async run(prompts, options) {
      // With no prompts, a real model only checks the options.
      if (prompts.length > 0) calls.push({ call: `run ${name}`, options, prompts });
      const texts = textsOf(prompts);
      const { layers, center = false, generate, nextTokens = [] } = options;
      return {
        residuals: (options.positions ?? []).map((position) => ({
          ...residualsOf(texts, signal, layers && [...layers], identity + position),
          position,
          center,
          suffix: options.suffix ?? "",
        })),
        tokenLogProbabilities: options.tokenLogProbabilities
          ? texts
              .slice(0, options.tokenLogProbabilities.prompts)
              .map((text) => new Float32Array(1 + encode(text).length).fill(-surprisal(text)))
          : [],
        continuations: generate ? texts.slice(0, generate.prompts).map(continuation) : [],
        logProbabilities: Float32Array.from(
          texts.flatMap((text) => nextTokens.map((token) => logProbability(text, token))),
        ),
      };
    },
    async extract(prompts, options = {}) {
      const positions = [options.position ?? "last"];
      return (await model.run(prompts, { ...options, positions })).residuals[0];
    },
    async capture(prompts, { layers: [layer], onResidual }) {
      for (const [prompt, { tokens }] of tokenizer.encodePrompts(prompts).entries()) {
        for (const token of tokens.keys()) {
          const text = tokenizer.decode(tokens.slice(1, token + 1));
          const values = residualOf(text, layer, signal(text), `${identity}last`);
          await onResidual({ layer, prompt, token, values });
        }
      }
    },
    embeddings: async (tokens) =>
      Float32Array.from(
        tokens.flatMap((token) => {
          const word = (words[token] ?? String(token)).trim();
          return [...noise(word)].map((value, i) => value + (i === 0 ? meaning(word) : 0));
        }),
      ),
    generate: async (prompts) => textsOf(prompts).map(continuation),
    withRandomWeights: (seed) => fakeModel({ name: `random ${seed}`, signal: randomSignal, calls }),
    dispose: () => void calls.push({ call: `dispose ${name}` }),
  };
  return Object.assign(model, { calls });
}

export function statuses(layer) {
  return Object.fromEntries(layer.checks.map(({ title, status }) => [title, status]));
}

export function reasonOf(layer, kind) {
  return layer.checks.find((check) => check.kind === kind).reason;
}
