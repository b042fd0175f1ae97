import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { protectInputs } from "../../src/cli/files/destination.js";
import { ggufChoices } from "../../src/hub/gguf-names.js";
import { pullModel, resolveModel } from "../../src/hub/index.js";
import { listModels, removeModel } from "../../src/hub/inventory.js";
import { parseModelName } from "../../src/hub/name.js";
import { loadModel } from "../../src/model/load.js";
import { formatModels } from "../../src/report/terminal/models.js";
import { ggufBytes } from "../formats/gguf-bytes.js";
import { commitOf, FILES, sha256, startHub, writeFolder } from "./mock-hub.js";
import { pullWithOllama } from "./other-programs.js";

const gguf = (content) => Buffer.from(`GGUF ${content}`);
const withArchitecture = (name) => ggufBytes({ "general.architecture": name });
const PARTS = {
  "tiny-Q8_0-00001-of-00002.gguf": gguf("first"),
  "tiny-Q8_0-00002-of-00002.gguf": gguf("second"),
};
const REPOSITORY = {
  "README.md": "",
  "mmproj-tiny-f16.gguf": gguf("images"),
  "tiny.q4_k_m.gguf": gguf("small"),
  "tiny-Q4_K.gguf": gguf("other"),
  ...Object.fromEntries(Object.entries(PARTS).map(([name, bytes]) => [`Q8_0/${name}`, bytes])),
};
const LIBRARY = "registry.ollama.ai/library";

let hub: Awaited<ReturnType<typeof startHub>>;
let ollama: string;
let lmStudio: string;
beforeEach(async () => {
  hub = await startHub(REPOSITORY);
  ollama = join(hub.root, "ollama");
  lmStudio = join(hub.root, ".lmstudio", "models");
});

const resolve = (name, options = {}) => resolveModel(name, { weights: true, ...options });
const contents = async (name) => (await resolve(name)).gguf.map((path) => readFileSync(path));
const fetched = () =>
  hub.requests.filter(({ url }) => url.includes("/resolve/")).map(({ url }) => basename(url));
const listed = async (status) => (await listModels()).filter((model) => model.status === status);

describe("on this machine", () => {
  test("a file needs no extension", async () => {
    const path = join(writeFolder(hub.root, { blob: gguf("x") }), "blob");
    expect(await resolve(path)).toMatchObject({ weights: [{ path, sha256: sha256(gguf("x")) }] });
  });

  test("any part, or their folder, gives all parts", async () => {
    const folder = writeFolder(join(hub.root, "mine"), { ...PARTS, "mmproj.gguf": gguf("") });
    const [first, second] = Object.keys(PARTS).map((name) => join(folder, name));
    for (const name of [folder, first, second]) {
      expect((await resolve(name)).gguf).toEqual([first, second]);
    }
    rmSync(first);
    await expect(resolve(second)).rejects.toThrow(`${first} is missing`);
  });

  test("a folder of two lists them, unless it has safetensors too", async () => {
    const folder = writeFolder(join(hub.root, "mine"), { "a.gguf": "", "b.gguf": "" });
    await expect(resolve(folder)).rejects.toThrow("a.gguf, b.gguf");
    expect(await resolve(writeFolder(folder, FILES))).toHaveProperty("config");
  });

  test.each(["C:\\models\\tiny", "C:/models/tiny", "C:tiny", "\\\\?\\C:\\a", "D:/a/b:Q4_0"])(
    "%s has no quantization",
    async (name) => {
      await expect(parseModelName(name)).rejects.toThrow("no model or folder");
    },
  );
});

describe("on the hub", () => {
  test("only the named file is fetched, once, in any letter case", async () => {
    expect(await contents("acme/tiny:Q4_K_M")).toEqual([gguf("small")]);
    const requests = hub.requests.length;
    expect(await contents("acme/tiny:q4_k_m")).toEqual([gguf("small")]);
    expect(hub.requests).toHaveLength(requests);
    expect(fetched()).toEqual(["tiny.q4_k_m.gguf"]);
  });

  test("parts come from a subfolder, after their size", async () => {
    const reports = [];
    const onProgress = ({ total }) => reports.push([total, fetched()]);
    await resolve("acme/tiny:Q8_0", { onProgress });
    expect(reports[0]).toEqual([21, []]);
    expect(await contents("acme/tiny:Q8_0")).toEqual(Object.values(PARTS));
  });

  test.each(["acme/tiny", "acme/tiny:Q5_K_M", "acme/tiny:F16"])("%s gets a list", async (name) => {
    await expect(resolve(name, { weights: false })).rejects.toThrow("has: Q8_0, Q4_K, Q4_K_M.");
    expect(fetched()).toEqual([]);
  });

  test.each(["acme/tiny@old:Q4_0", "acme/tiny:Q4_0@old"])("%s is of a revision", async (name) => {
    hub.revisions.old = { "tiny-Q4_0.gguf": gguf("old") };
    expect(await contents(name)).toEqual([gguf("old")]);
    expect(await listed("downloaded")).toMatchObject([{ name: "acme/tiny@old:Q4_0" }]);
  });

  test("a model that cannot be run is refused before its download", async () => {
    hub.revisions.main = { "tiny-Q4_0.gguf": withArchitecture("mamba") };
    await expect(loadModel("acme/tiny:Q4_0")).rejects.toThrow(/general.architecture.*mamba/);
    expect(hub.requests.at(-1).headers.range).toBe("bytes=0-127");
    expect(await listed("downloaded")).toEqual([]);
  });

  test("a file is one model, from the hub, from Ollama or by its path", async () => {
    const path = join(import.meta.dirname, "../fixtures/models/gguf/llama.gguf");
    hub.revisions.main = { "tiny-F16.gguf": readFileSync(path) };
    pullWithOllama(ollama, `${LIBRARY}/tiny/latest`, { model: readFileSync(path) });
    const identities = new Set();
    for (const name of [path, "acme/tiny:F16", "ollama:tiny"]) {
      const model = await loadModel(name);
      identities.add(model.info.identity);
      model.dispose();
    }
    expect(identities.size).toBe(1);
  });

  test("each quantization is listed and removed by itself", async () => {
    await pullModel("acme/tiny:Q4_K_M");
    const { gguf: paths } = await pullModel("acme/tiny:Q8_0");
    expect(await listed("downloaded")).toMatchObject([{ bytes: 10 }, { bytes: 21 }]);
    await removeModel("acme/tiny:q8_0");
    expect(paths.filter(existsSync)).toEqual([]);
    expect(await listed("downloaded")).toMatchObject([{ name: "acme/tiny:Q4_K_M" }]);
  });

  test("LM Studio's copy is used in place, and so is Python's, even offline", async () => {
    writeFolder(join(lmStudio, "acme", "tiny"), { "tiny.q4_k_m.gguf": gguf("small") });
    expect((await resolve("acme/tiny:Q4_K_M")).gguf[0]).toContain(lmStudio);
    const commit = commitOf(REPOSITORY);
    writeFolder(join(hub.root, "python", "hub", "models--acme--tiny"), {
      "refs/main": commit,
      [`snapshots/${commit}/sub/tiny-Q4_K.gguf`]: gguf("other"),
    });
    vi.stubEnv("HF_HUB_OFFLINE", "1");
    expect(await contents("acme/tiny:Q4_K")).toEqual([gguf("other")]);
    expect(fetched()).toEqual([]);
  });

  test.each([
    [["Phi-3-mini-4k-instruct-q4.gguf", "Phi-3-mini-4k-instruct-fp16.gguf"], "FP16 Q4"],
    [["Qwen3-8B-UD-Q4_K_XL.gguf", "Qwen3-8B-IQ4_XS.gguf", "imatrix.gguf"], "IQ4_XS UD-Q4_K_XL"],
    [["a-Q4_0.gguf", "a-qat-Q4_0.gguf", "a-Q4_0_4_4.gguf"], "a-Q4_0 Q4_0_4_4 a-qat-Q4_0"],
    [["a-q4_0.gguf", "a-q4_0-00001-of-00002.gguf", "BF16/a.gguf", "b.gguf"], "BF16 Q4_0 b"],
  ])("%j are called %s", (names, tags) => {
    expect(ggufChoices(names).map((choice) => choice.tags[0])).toEqual(tags.split(" "));
  });
});

describe("Ollama and LM Studio", () => {
  const snapshot = (folder) =>
    readdirSync(folder, { recursive: true }).map((name) => [
      name,
      statSync(join(folder, name)).ctimeMs,
    ]);

  test("each listed name leads to its file, and nothing is written there", async () => {
    const places = [`${LIBRARY}/tiny/latest`, `${LIBRARY}/tiny/1b`, "hf.co/Acme/Tiny/Q8_0"];
    places.push("registry.ollama.ai/me/tiny/latest");
    for (const place of places) pullWithOllama(ollama, place, { model: gguf(place) });
    pullWithOllama(ollama, `${LIBRARY}/big/cloud`, {});
    writeFolder(join(lmStudio, "acme", "tiny"), { ...PARTS, "mmproj-f16.gguf": gguf("") });
    const before = [ollama, lmStudio].map(snapshot);

    const models = [...(await listed("ollama")), ...(await listed("lm-studio"))];
    const found = {};
    for (const { name } of models) {
      found[name] = String(await contents(name));
      await expect(removeModel(name)).rejects.toThrow(/only read|Only downloaded/);
    }
    expect(found).toEqual({
      "ollama:tiny": `GGUF ${places[0]}`,
      "ollama:tiny:1b": `GGUF ${places[1]}`,
      "ollama:hf.co/Acme/Tiny:Q8_0": `GGUF ${places[2]}`,
      "ollama:me/tiny": `GGUF ${places[3]}`,
      [join(lmStudio, "acme", "tiny", Object.keys(PARTS)[0])]: "GGUF first,GGUF second",
    });
    expect(await contents("ollama:library/TINY:latest")).toEqual([gguf(places[0])]);
    expect([ollama, lmStudio].map(snapshot)).toEqual(before);
  });

  test("the list marks a model that cannot be run", async () => {
    pullWithOllama(ollama, `${LIBRARY}/a/latest`, { model: withArchitecture("qwen3") });
    pullWithOllama(ollama, `${LIBRARY}/b/latest`, { model: withArchitecture("nomic-bert") });
    const text = formatModels({ folder: "", models: await listModels() });
    expect(text).toMatch(/ollama:a\n.*ollama:b {2}\(nomic-bert is not supported\)/);
  });

  test("LM Studio's pointer and settings move its folder", async () => {
    const drive = writeFolder(join(hub.root, "drive"), { "a/b/c.gguf": gguf("") });
    const settings = JSON.stringify({ downloadsFolder: drive });
    const home = writeFolder(join(hub.root, "moved"), { "settings.json": settings });
    writeFolder(hub.root, { ".lmstudio-home-pointer": `${home}\n` });
    expect(await listed("lm-studio")).toMatchObject([{ name: join(drive, "a/b/c.gguf") }]);
  });

  test("what cannot be run is refused with the cause", async () => {
    await expect(resolve("ollama:tiny")).rejects.toThrow("OLLAMA_MODELS");
    const blob = pullWithOllama(ollama, `${LIBRARY}/tiny/1b`, { model: gguf("a") });
    pullWithOllama(ollama, `${LIBRARY}/tuned/latest`, { model: gguf("a"), adapter: gguf("b") });
    writeFolder(join(ollama, "manifests"), { [`${LIBRARY}/broken/latest`]: "{" });
    await expect(resolve("ollama:tiny")).rejects.toThrow("one of: ollama:tiny:1b");
    await expect(resolve("tiny:1b")).rejects.toThrow("pass ollama:tiny:1b");
    await expect(resolve("ollama:tuned")).rejects.toThrow("LoRA adapter");
    await expect(resolve("ollama:broken")).rejects.toThrow("not a readable manifest");
    writeFileSync(blob, gguf("b"));
    await expect(resolve("ollama:tiny:1b")).rejects.toThrow("checksum");
    writeFileSync(blob, "GG");
    await expect(resolve("ollama:tiny:1b")).rejects.toThrow("2 of its 6 bytes");
  });

  test("--out cannot replace a GGUF model, nor write among theirs", () => {
    pullWithOllama(ollama, `${LIBRARY}/tiny/latest`, { model: gguf("a") });
    writeFolder(lmStudio, {});
    writeFolder(hub.root, {
      model: gguf("llama"),
      "vector.gguf": withArchitecture("controlvector"),
    });
    const check = (out) => () => protectInputs({ out, overwrite: true });
    expect(check(join(ollama, "manifests", LIBRARY, "tiny", "latest"))).toThrow("Ollama");
    expect(check(join(lmStudio, "new.json"))).toThrow("LM Studio");
    expect(check(lmStudio)).toThrow("LM Studio");
    expect(check(join(hub.root, "model"))).toThrow("GGUF model");
    expect(check(join(hub.root, "vector.gguf"))).not.toThrow();
  });
});
