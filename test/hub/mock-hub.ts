import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { scratchFolder } from "../formats/scratch.js";

export const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");
const gitId = (text) => createHash("sha1").update(`blob ${text.length}\0${text}`).digest("hex");
export const commitOf = (files) => sha256(Object.values(files).map(sha256).join()).slice(0, 40);

export const WEIGHTS = Buffer.alloc(1_200_000, "thirteen byte");
export const TEXT_FILES = { "config.json": "{}", "tokenizer.json": '{"model":{}}' };
export const FILES = { ...TEXT_FILES, "model.safetensors": WEIGHTS };

export function writeFolder(folder, files) {
  mkdirSync(folder, { recursive: true });
  for (const name of Object.keys(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), files[name]);
  }
  return folder;
}

/** A loopback server for the running test. */
export async function serve(handle) {
  const server = createServer(handle);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { server, url: `http://127.0.0.1:${server.address().port}` };
}

/** Sends `bytes`, or the part of them that the request asks for. */
export function sendFile(request, response, bytes) {
  const start = Number(/bytes=(\d+)-/.exec(request.headers.range)?.[1] ?? 0);
  const range = `bytes ${start}-${bytes.length - 1}/${bytes.length}`;
  if (start > 0) response.writeHead(206, { "content-range": range });
  response.end(Buffer.from(bytes).subarray(start));
}

/**
 * A hub that holds the repository acme/tiny, and an environment that knows only that hub.
 * Each handler in `faults` answers one request for model.safetensors.
 * `gate` sees every request first, and returns true if it has answered.
 */
export async function startHub(files = FILES) {
  const hub = { revisions: { main: files }, faults: [], requests: [], weightRequests: [] };
  const { server, url } = await serve((request, response) => {
    hub.requests.push(request);
    if (hub.gate?.(request, response)) return;
    const { pathname, searchParams } = new URL(request.url, url);
    const route = /^(?:\/api\/models)?\/acme\/tiny\/(\w+)\/([^/]+)\/?(.*)$/;
    const [, action, revision = "", name] = route.exec(pathname) ?? [];
    const found =
      hub.revisions[decodeURIComponent(revision)] ??
      Object.values(hub.revisions).find((candidate) => commitOf(candidate) === revision);
    if (!found) return response.writeHead(404).end();
    if (action === "revision") return response.end(JSON.stringify({ sha: commitOf(found) }));
    if (action === "tree") return sendTree(response, found, url + pathname, searchParams);
    if (name !== "model.safetensors") return sendFile(request, response, found[name]);
    hub.weightRequests.push(request);
    (hub.faults.shift() ?? sendFile)(request, response, found[name]);
  });

  const root = scratchFolder();
  for (const name of Object.keys(process.env)) {
    if (/^(HF_|HUGGING_?FACE_|TRANSFORMERS_)|_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  }
  vi.stubEnv("HF_ENDPOINT", url);
  vi.stubEnv("HF_HOME", join(root, "python"));
  vi.stubEnv("RESIDPROBE_HOME", join(root, "home"));
  for (const name of ["HOME", "USERPROFILE"]) vi.stubEnv(name, root);
  vi.stubEnv("OLLAMA_MODELS", join(root, "ollama"));
  onTestFinished(() => vi.unstubAllEnvs());
  const folder = join(root, "home", "models-v1", "acme--tiny@main");
  return Object.assign(hub, { server, url, root, folder });
}

/** Two files to a page. As on the real hub, only large files have a sha256. */
function sendTree(response, files, address, query) {
  const isFolder = (path) => /^\w+\//.test(path) && !query.has("recursive");
  const entries = Object.entries(files).map(([path, content]) => ({
    type: isFolder(path) ? "directory" : "file",
    path,
    size: content.length,
    oid: gitId(content),
    lfs: Buffer.isBuffer(content) ? { oid: sha256(content) } : undefined,
  }));
  const start = Number(query.get("cursor"));
  query.set("cursor", start + 2);
  const next = `<${address}?${query}>; rel="next"`;
  if (start + 2 < entries.length) response.setHeader("link", next);
  response.end(JSON.stringify(entries.slice(start, start + 2)));
}
