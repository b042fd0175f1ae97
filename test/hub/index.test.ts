import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { InputError } from "../../src/errors.js";
import { pullModel, resolveModel } from "../../src/hub/index.js";
import { listModels, removeModel } from "../../src/hub/inventory.js";
import { parseHubName, parseModelName } from "../../src/hub/name.js";
import { commitOf, FILES, sha256, startHub, TEXT_FILES, WEIGHTS, writeFolder } from "./mock-hub.js";

let hub: Awaited<ReturnType<typeof startHub>>;
beforeEach(async () => {
  hub = await startHub();
});

const OTHER = { ...FILES, "model.safetensors": Buffer.alloc(WEIGHTS.length, "other") };
const resolve = (name, task = {}) => resolveModel(name, { weights: true, ...task });
const hashOf = async (name, task = {}) => (await resolve(name, task)).weights[0].sha256;
const statusOf = async (name) => (await listModels()).find((entry) => entry.name === name)?.status;
const sharded = (...shards) => ({
  ...TEXT_FILES,
  ...Object.fromEntries(shards.map((shard) => [shard, Buffer.from(shard)])),
  "model.safetensors.index.json": JSON.stringify({ weight_map: { ...[...shards, ...shards] } }),
});

function fillPythonCache(cache, files, id = "acme--tiny") {
  const repository = join(cache, `models--${id}`);
  writeFolder(join(repository, "refs"), { main: commitOf(files) });
  return writeFolder(join(repository, "snapshots", commitOf(files)), files);
}

describe("names", () => {
  test("a known model is one model under its short name and its hub id", () => {
    const model = parseHubName("gpt2");
    for (const name of ["GPT2", model.repository, `gpt2@${model.revision}`]) {
      expect(parseHubName(name)).toEqual(model);
    }
    expect(parseHubName("pythia-70m@step1000").name).toBe("EleutherAI/pythia-70m@step1000");
  });

  test.each([
    ["gpt2-small", "gpt2"],
    ["gpt2-xs", "distilgpt2"],
    ["pythia-125m", "pythia-160m"],
    ["gpt2-medium", "openai-community/gpt2-medium"],
    ["pythia-1.3b-deduped-v0", "EleutherAI/pythia-1.4b-deduped-v0"],
    ["pythia-1b@step8", "EleutherAI/pythia-1b@step8"],
    ["qwen2.5-0.5b-instruct", "Qwen/Qwen2.5-0.5B-Instruct"],
    ["Llama-2-7b-chat", "meta-llama/Llama-2-7b-chat-hf"],
  ])("TransformerLens's %s is %s", (alias, name) => {
    expect(parseHubName(alias)).toEqual(parseHubName(name));
  });

  test("a model folder wins over an alias, and any other folder does not", async () => {
    writeFolder(join(hub.root, "gpt2-large"), FILES);
    writeFolder(join(hub.root, "gpt2-xl"), { "report.html": "" });
    const before = process.cwd();
    process.chdir(hub.root);
    const models = await Promise.all(["gpt2-large", "gpt2-xl"].map(parseModelName));
    process.chdir(before);
    expect(models).toMatchObject([
      { folder: expect.any(String) },
      { name: "openai-community/gpt2-xl" },
    ]);
  });

  test.each([
    ["gpt2-meduim", 'Did you mean "gpt2-medium"'],
    ["pythia70m", 'Did you mean "pythia-70m"'],
    ["model.Q4.gguf", "GGUF"],
    ["../no/such/folder", "no model or folder"],
    ["acme/../x", "no model or folder"],
    ["acme/tiny@../../x", "revision"],
    ["acme/tiny@", "revision"],
    ["", "a name or a folder"],
  ])("%j is refused without asking the hub", async (name, message) => {
    await expect(resolve(name)).rejects.toThrow(message);
    expect(hub.requests).toEqual([]);
  });

  test("a weights file is answered with its folder", async () => {
    const folder = writeFolder(join(hub.root, "mine"), FILES);
    await expect(resolve(join(folder, "model.safetensors"))).rejects.toThrow(`pass ${folder}`);
  });

  test("a short name that is also a model folder here is ambiguous", async () => {
    writeFolder(join(hub.root, "gpt2"), FILES);
    const before = process.cwd();
    process.chdir(hub.root);
    onTestFinished(() => process.chdir(before));
    await expect(resolve("gpt2")).rejects.toThrow("Pass ./gpt2");
    expect(await hashOf("./gpt2")).toBe(sha256(WEIGHTS));
    process.chdir(before);
  });
});

describe.each(["repository", "folder"])("the files of a %s", (kind) => {
  function place(files) {
    hub.revisions.main = files;
    return kind === "folder" ? writeFolder(join(hub.root, "mine"), files) : "acme/tiny";
  }

  test("weights are left alone unless they are asked for", async () => {
    const name = place({ ...FILES, "chat_template.jinja": "chat" });
    const files = await resolve(name, { weights: false });
    expect(files).toMatchObject({ name, weights: [], tokenizerConfig: undefined });
    expect(readFileSync(files.chatTemplate, "utf8")).toBe("chat");
    expect(hub.weightRequests).toEqual([]);
  });

  test("each shard comes once, in order", async () => {
    const { weights } = await resolve(place(sharded("b.safetensors", "a.safetensors")));
    expect(weights.map(({ path }) => basename(path))).toEqual(["a.safetensors", "b.safetensors"]);
    expect(weights[1].sha256).toBe(sha256("b.safetensors"));
  });

  test.each([
    ["only pickle weights", { ...TEXT_FILES, "pytorch_model.bin": "x" }],
    ["an adapter", { "adapter_config.json": "{}", "adapter_model.safetensors": "x" }],
    ["no weights", TEXT_FILES],
    ["no config.json", { "model.safetensors": "x" }],
    ["no tokenizer.json", { "config.json": "{}", "model.safetensors": "x" }],
    ["no weight_map", { ...TEXT_FILES, "model.safetensors.index.json": "[]" }],
  ])("refused with: %s", async (message, files) => {
    await expect(resolve(place(files))).rejects.toThrow(message);
  });

  test("a shard index cannot name a file outside", async () => {
    writeFolder(hub.root, { "x.safetensors": "x" });
    const index = JSON.stringify({ weight_map: { a: "../x.safetensors" } });
    const name = place({ ...TEXT_FILES, "model.safetensors.index.json": index });
    await expect(resolve(name)).rejects.toThrow("in the same folder");
  });
});

describe("the hub", () => {
  test.each(["../x", "..\\x", "a/../../x", "C:x", "nul"])("%s is never fetched", async (stem) => {
    hub.revisions.main = sharded(`${stem}.safetensors`);
    await expect(resolve("acme/tiny")).rejects.toThrow(InputError);
    expect(hub.requests.filter(({ url }) => url.endsWith(".safetensors"))).toEqual([]);
  });

  test("weights that the hub lists without a sha256 still get one", async () => {
    hub.revisions.main = { ...FILES, "model.safetensors": "small" };
    expect(await hashOf("acme/tiny")).toBe(sha256("small"));
  });

  test("revisions are kept apart", async () => {
    hub.revisions["refs/pr/1"] = OTHER;
    expect(await hashOf("acme/tiny@refs/pr/1")).toBe(sha256(OTHER["model.safetensors"]));
    expect(await hashOf("acme/tiny")).toBe(sha256(WEIGHTS));
    await expect(resolve("acme/tiny@nope")).rejects.toThrow("not found");
  });

  test("a fetched model needs no network, and stays put until it is pulled", async () => {
    await resolve("acme/tiny");
    hub.revisions.main = OTHER;
    hub.requests = [];
    expect(await hashOf("acme/tiny")).toBe(sha256(WEIGHTS));
    expect(hub.requests).toEqual([]);
    await pullModel("acme/tiny");
    expect(await hashOf("acme/tiny")).toBe(sha256(OTHER["model.safetensors"]));
  });

  test.each(["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"])("%s forbids fetching", async (variable) => {
    vi.stubEnv(variable, "1");
    for (const name of ["gpt2", "acme/tiny"]) await expect(resolve(name)).rejects.toThrow(variable);
    expect(hub.requests).toEqual([]);
  });

  test("a repository that has moved is followed", async () => {
    hub.gate = ({ url }, response) =>
      url.includes("openai-community/gpt2-medium") &&
      response
        .writeHead(307, { location: url.replace("openai-community/gpt2-medium", "acme/tiny") })
        .end();
    expect(await hashOf("gpt2-medium")).toBe(sha256(WEIGHTS));
    expect(await statusOf("openai-community/gpt2-medium")).toBe("downloaded");
  });

  test("a wrong argument is refused before anything is done", async () => {
    await pullModel("acme/tiny");
    hub.requests = [];
    await expect(pullModel("acme/tiny", { onprogress() {} })).rejects.toThrow('"onProgress"');
    for (const call of [
      () => pullModel(7),
      () => pullModel("acme/tiny", { signal: true }),
      () => listModels({ all: true }),
      () => removeModel(["acme/tiny"]),
      () => removeModel("acme/tiny", { dryRun: true }),
    ]) {
      await expect(call()).rejects.toThrow(InputError);
    }
    expect(hub.requests).toEqual([]);
    expect(await statusOf("acme/tiny")).toBe("downloaded");
  });

  test("removing takes the files of every commit, and leaves the user's", async () => {
    await pullModel("acme/tiny");
    hub.revisions.main = sharded("a.safetensors");
    await pullModel("acme/tiny");
    writeFolder(hub.folder, { "a.safetensors.partial": "x", "tuned.safetensors": "mine" });
    writeFolder(join(hub.folder, "study"), { "notes.txt": "mine" });
    await removeModel("acme/tiny");
    expect(readdirSync(hub.folder).sort()).toEqual(["study", "tuned.safetensors"]);
  });

  test("removing does not follow a link to the user's folder", async () => {
    const mine = writeFolder(join(hub.root, "mine"), FILES);
    mkdirSync(dirname(hub.folder), { recursive: true });
    const link = join(dirname(hub.folder), "gpt2");
    symlinkSync(mine, link, "junction");
    expect((await removeModel("gpt2")).freedBytes).toBe(0);
    expect(readdirSync(link)).toHaveLength(3);
  });

  test("listing and removing", async () => {
    expect(await statusOf("gpt2")).toBe("absent");
    await resolve("acme/tiny", { weights: false });
    expect(await statusOf("acme/tiny")).toBe("partial");
    await pullModel("acme/tiny");
    expect(await statusOf("acme/tiny")).toBe("downloaded");
    expect((await removeModel("acme/tiny")).freedBytes).toBeGreaterThan(WEIGHTS.length);
    expect(await statusOf("acme/tiny")).toBeUndefined();
    expect(existsSync(hub.folder)).toBe(false);
    await expect(removeModel("acme/tiny")).rejects.toThrow("has not downloaded");
  });
});

describe("Python's cache", () => {
  test.each(["HF_HOME", "HF_HUB_CACHE"])("under %s is used and never removed", async (name) => {
    const cache = join(hub.root, "elsewhere");
    vi.stubEnv(name, cache);
    const snapshot = fillPythonCache(name === "HF_HOME" ? join(cache, "hub") : cache, FILES);
    expect((await resolve("acme/tiny")).weights[0].path).toBe(join(snapshot, "model.safetensors"));
    expect(await statusOf("acme/tiny")).toBe("python-cache");
    await removeModel("acme/tiny");
    expect(readdirSync(snapshot)).toHaveLength(3);
  });

  test("is passed over when it holds other bytes", async () => {
    fillPythonCache(join(hub.root, "python", "hub"), OTHER);
    expect(await hashOf("acme/tiny")).toBe(sha256(WEIGHTS));
  });

  const cache = () => join(hub.root, "python", "hub");
  const answer = (code, headers) => (_, response) => response.writeHead(code, headers).end();

  test.each([401, 403, 404, 429, 503])("serves at once when the hub answers %i", async (code) => {
    fillPythonCache(cache(), FILES);
    hub.gate = answer(code);
    expect(await hashOf("acme/tiny")).toBe(sha256(WEIGHTS));
    expect(hub.requests).toHaveLength(1);
  });

  test("serves a gated model whose checksums are masked", async () => {
    const tree = [{ type: "file", path: "model.safetensors", oid: "", lfs: { oid: "***" } }];
    hub.gate = ({ url }, response) => url.includes("/tree/") && response.end(JSON.stringify(tree));
    await expect(resolve("acme/tiny")).rejects.toThrow("gated");
    fillPythonCache(cache(), FILES);
    expect(await hashOf("acme/tiny")).toBe(sha256(WEIGHTS));
  });

  test("serves when the hub lists newer files and withholds them, but not for a pull", async () => {
    fillPythonCache(cache(), OTHER);
    hub.gate = (request, response) =>
      request.url.includes("/resolve/") && answer(403)(request, response);
    expect(await hashOf("acme/tiny")).toBe(sha256(OTHER["model.safetensors"]));
    await expect(pullModel("acme/tiny")).rejects.toThrow("403");
  });

  test("does not lend its weights to another commit's config", async () => {
    fillPythonCache(cache(), { ...OTHER, "config.json": '{"old":1}' });
    await resolve("acme/tiny", { weights: false });
    hub.gate = answer(403);
    await expect(resolve("acme/tiny")).rejects.toThrow("403");
  });

  test("does not hide a revision that is gone, or a refusal when it lacks the weights", async () => {
    fillPythonCache(cache(), TEXT_FILES);
    hub.gate = answer(401);
    await expect(resolve("acme/tiny")).rejects.toThrow("hf auth login");
    fillPythonCache(cache(), FILES);
    hub.gate = answer(404, { "x-error-code": "RevisionNotFound" });
    await expect(resolve("acme/tiny")).rejects.toThrow("not found");
  });

  test.each([
    ["gpt2-medium", "gpt2-medium"],
    ["openai-community/gpt2-medium", "gpt2-medium"],
    ["gpt2@main", "gpt2"],
    ["eleutherai/pythia-1b", "EleutherAI--pythia-1b"],
  ])("has %s in models--%s", async (name, id) => {
    fillPythonCache(cache(), FILES, id);
    vi.stubEnv("HF_HUB_OFFLINE", "1");
    expect(await hashOf(name)).toBe(sha256(WEIGHTS));
    await expect(resolve(`acme/${id.split("--").at(-1)}`)).rejects.toThrow("HF_HUB_OFFLINE");
  });

  test("serves offline a model that only Python has fetched", async () => {
    fillPythonCache(join(hub.root, "python", "hub"), FILES);
    vi.stubEnv("HF_HUB_OFFLINE", "1");
    expect(await hashOf("acme/tiny")).toBe(sha256(WEIGHTS));
  });
});

describe("a folder", () => {
  test("is hashed once, and again when new weights keep the old size and date", async () => {
    const folder = writeFolder(join(hub.root, "mine"), FILES);
    const path = join(folder, "model.safetensors");
    const large = (fill) => Buffer.alloc(2 ** 24, fill);
    writeFileSync(path, large(1));
    utimesSync(path, 1, 1);
    // Only files that have stood unchanged for a while are remembered.
    vi.setSystemTime(Date.now() + 60_000);
    onTestFinished(() => vi.useRealTimers());

    const [first, second] = [vi.fn(), vi.fn()];
    await resolve(folder, { onProgress: first });
    expect(await hashOf(folder, { onProgress: second })).toBe(sha256(large(1)));
    expect(first).toHaveBeenCalled();
    expect(second).not.toHaveBeenCalled();

    writeFileSync(path, large(2));
    utimesSync(path, 1, 1);
    expect(await hashOf(folder)).toBe(sha256(large(2)));
  });

  test("works with an unwritable cache, and is never removed", async () => {
    const folder = writeFolder(join(hub.root, "mine"), FILES);
    vi.stubEnv("RESIDPROBE_HOME", join(folder, "config.json"));
    expect(await hashOf(folder)).toBe(sha256(WEIGHTS));
    await expect(removeModel(folder)).rejects.toThrow(InputError);
    expect(existsSync(folder)).toBe(true);
  });
});
