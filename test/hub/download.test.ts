import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { open, statfs } from "node:fs/promises";
import { get } from "node:http";
import net from "node:net";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { inspect } from "node:util";
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { EnvironmentError, InputError } from "../../src/errors.js";
import { resolveModel } from "../../src/hub/index.js";
import { FILES, sendFile, serve, sha256, startHub, WEIGHTS, writeFolder } from "./mock-hub.js";

vi.mock("node:fs/promises", async (original) => {
  const real = await original();
  return { ...real, open: vi.fn(real.open), statfs: vi.fn(real.statfs) };
});
// Waits are recorded, and last a hundredth as long.
vi.mock("node:timers/promises", async (original) => {
  const real = await original();
  return { ...real, setTimeout: vi.fn((ms, ...rest) => real.setTimeout(ms / 100, ...rest)) };
});

let hub: Awaited<ReturnType<typeof startHub>>;
beforeEach(async () => {
  vi.resetAllMocks();
  hub = await startHub();
});

const fetchModel = (task = {}) => resolveModel("acme/tiny", { weights: true, ...task });
const ranges = () => hub.weightRequests.map((request) => request.headers.range);
const status = (code, headers) => (_, response) => response.writeHead(code, headers).end();
const stall = (_, response) => response.write(WEIGHTS.subarray(0, 1000));
const wholeFile = (bytes) => (_, response) => response.end(bytes);
const drop = (_, response) => {
  response.writeHead(200, { "content-length": WEIGHTS.length });
  response.write(WEIGHTS.subarray(0, 1000), () => response.socket.end());
};

async function expectSuccess(task = {}) {
  const [weights] = (await fetchModel(task)).weights;
  expect(weights.sha256).toBe(sha256(WEIGHTS));
  expect(readFileSync(weights.path).equals(WEIGHTS)).toBe(true);
  expect(readdirSync(hub.folder).sort()).toEqual([".listing.json", ...Object.keys(FILES).sort()]);
}

/** Nothing bad is left to be trusted, and a later run succeeds. */
async function expectFailure(kind, message) {
  const error = await fetchModel().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(kind);
  expect(error.message).toMatch(message);
  expect(existsSync(join(hub.folder, "model.safetensors"))).toBe(false);
  hub.faults = [];
  vi.resetAllMocks();
  await expectSuccess();
}

describe("a bad network", () => {
  test("progress runs up to the size of the file", async () => {
    const onProgress = vi.fn();
    await expectSuccess({ onProgress });
    const [stage, total] = ["Downloading acme/tiny (model.safetensors)", WEIGHTS.length];
    expect(onProgress).toHaveBeenLastCalledWith({ stage, done: total, total, unit: "bytes" });
  });

  test.each(Object.entries({ drop, stall }))("a %s is resumed", async (_, fault) => {
    vi.stubEnv("HF_HUB_DOWNLOAD_TIMEOUT", "1");
    hub.faults = [fault];
    await expectSuccess();
    expect(ranges()).toEqual([undefined, "bytes=1000-"]);
  });

  test("any number of breaks is survived while each brings something", async () => {
    const little = (request, response) => {
      sendFile(request, response, WEIGHTS.subarray(0, hub.weightRequests.length * 1000));
    };
    hub.faults = Array(10).fill(little);
    await expectSuccess();
    expect(ranges().at(-1)).toBe("bytes=10000-");
  });

  test("a server that ignores Range", async () => {
    hub.faults = [drop, wholeFile(WEIGHTS)];
    await expectSuccess();
    expect(ranges()).toHaveLength(2);
  });

  test("a server that sends another range", async () => {
    hub.faults = [drop, status(206, { "content-range": "bytes 5-9/10" })];
    await expectSuccess();
    expect(ranges()).toEqual([undefined, "bytes=1000-", undefined]);
  });

  test.each([
    ["wrong bytes", Buffer.alloc(WEIGHTS.length)],
    ["too many bytes", Buffer.concat([WEIGHTS, WEIGHTS])],
  ])("%s are thrown away", async (_, bytes) => {
    hub.faults = [wholeFile(bytes), wholeFile(bytes)];
    await expectFailure(EnvironmentError, "wrong checksum");
  });

  test.each([
    [401, InputError, "HF_TOKEN"],
    [404, InputError, "not found"],
    [500, EnvironmentError, "answered 500"],
  ])("a lasting %i", async (code, kind, message) => {
    hub.faults = Array(9).fill(status(code));
    await expectFailure(kind, message);
  });

  test("a mirror that lacks a known model is not the user's mistake", async () => {
    await expect(resolveModel("gpt2", { weights: true })).rejects.toThrow(EnvironmentError);
  });

  test("a passing 500 and a 429 are waited out", async () => {
    hub.faults = [status(500), status(429, { "retry-after": "7" })];
    await expectSuccess();
    expect(setTimeout.mock.calls.map(([ms]) => ms)).toEqual(Array(1 + 7).fill(1000));
  });

  test.each([20, 299])(
    "a rate limit with %i s to go is waited out, in the open",
    async (seconds) => {
      setTimeout.mockResolvedValue(undefined);
      hub.faults = [status(429, { ratelimit: `"api";r=0;t=${seconds}` })];
      const onProgress = vi.fn();
      await expectSuccess({ onProgress });
      expect(setTimeout.mock.calls.reduce((sum, [ms]) => sum + ms, 0)).toBe((seconds + 1) * 1000);
      expect(onProgress.mock.calls.map(([{ stage }]) => stage).join()).toContain("HF_TOKEN");
    },
  );

  test("a lasting rate limit is not blamed on the network", async () => {
    hub.faults = Array(9).fill(status(429, { ratelimit: '"resolvers";r=0;t=1' }));
    await expectFailure(EnvironmentError, /answered 429\. That is its rate limit.*HF_TOKEN/);
  });

  test.each(["hub", "proxy"])("each address of the %s gets seconds to answer", async (peer) => {
    const proxy = await serve(status(400));
    proxy.server.on("connect", (_, socket) => socket.end("HTTP/1.1 407 No\r\n\r\n"));
    if (peer === "proxy") vi.stubEnv("HTTP_PROXY", proxy.url);
    const spy = vi.spyOn(net, "connect");
    onTestFinished(() => spy.mockRestore());
    await fetchModel().catch(() => {});
    const waits = spy.mock.calls.map(([options]) => options.autoSelectFamilyAttemptTimeout);
    expect([...new Set(waits)]).toEqual([5000]);
  });

  test("a long Retry-After is passed on to the user", async () => {
    hub.faults = [status(429, { "retry-after": "3600" })];
    await expectFailure(EnvironmentError, "60 minutes");
  });

  test("a redirect loop", async () => {
    hub.faults = Array(20).fill(status(302, { location: "model.safetensors" }));
    await expectFailure(EnvironmentError, "too many redirects");
  });

  test("a sign-in page in place of the hub", async () => {
    vi.stubEnv("HF_ENDPOINT", (await serve(wholeFile("<html>"))).url);
    await expect(fetchModel()).rejects.toThrow("sign in");
  });
});

describe("bad luck", () => {
  test("a full disk is noticed beforehand", async () => {
    statfs.mockResolvedValue({ blocks: 1000, bavail: 10, bsize: 4096 });
    await expectFailure(EnvironmentError, /too full.*RESIDPROBE_HOME/);
  });

  test("a disk that fills on the way", async () => {
    await fetchModel({ weights: false });
    const real = await vi.importActual("node:fs/promises");
    const full = Object.assign(new Error("ENOSPC"), { code: "ENOSPC", syscall: "write" });
    open.mockImplementation(async (...parameters) =>
      Object.assign(await real.open(...parameters), { write: () => Promise.reject(full) }),
    );
    await expectFailure(EnvironmentError, "the disk is full");
  });

  test("an aborted download is continued by the next run", async () => {
    hub.faults = [stall];
    const controller = new AbortController();
    const onProgress = ({ done }) => done === 1000 && controller.abort(new Error("enough"));
    await expect(fetchModel({ signal: controller.signal, onProgress })).rejects.toThrow(/^enough$/);
    await expectSuccess();
    expect(ranges()).toEqual([undefined, "bytes=1000-"]);
  });

  test("runs at the same time download once", async () => {
    await Promise.all([fetchModel(), fetchModel(), fetchModel()]);
    await expectSuccess();
    expect(ranges()).toHaveLength(1);
  });

  test("a killed process's lock and damaged partial file", async () => {
    const { pid } = spawnSync(process.execPath, ["-e", ""]);
    writeFolder(hub.folder, {
      "model.safetensors.lock": `${pid} ${hostname()}`,
      "model.safetensors.partial": Buffer.alloc(500),
    });
    await expectSuccess();
    expect(ranges()).toEqual(["bytes=500-", undefined]);
    expect(setTimeout).not.toHaveBeenCalled();
  });

  test("another machine's lock is waited for until it goes quiet", async () => {
    writeFolder(hub.folder, { "model.safetensors.lock": "1 elsewhere" });
    const fetching = expectSuccess();
    await vi.waitUntil(() => setTimeout.mock.calls.length > 2, { timeout: 60_000 });
    expect(ranges()).toEqual([]);
    utimesSync(join(hub.folder, "model.safetensors.lock"), 1, 1);
    await fetching;
  });

  test("a downloaded file that is damaged later is fetched again", async () => {
    const [{ path }] = (await fetchModel()).weights;
    writeFileSync(path, Buffer.alloc(WEIGHTS.length));
    utimesSync(path, 1, 1);
    await expectSuccess();
  });
});

describe("the environment", () => {
  const storeToken = (text) => writeFolder(process.env.HF_HOME, { token: text });
  const tokensSent = () => [...new Set(hub.requests.map(({ headers }) => headers.authorization))];

  test.each([
    [{ HF_TOKEN: "new", HUGGING_FACE_HUB_TOKEN: "old" }, "Bearer new"],
    [{ HUGGING_FACE_HUB_TOKEN: "old" }, "Bearer old"],
    [{ HF_TOKEN: "" }, "Bearer stored"],
    [{ HF_TOKEN_PATH: "$HF_HOME/other" }, "Bearer other"],
    [{ HF_TOKEN_PATH: "$HF_HOME/missing" }, undefined],
    [{ HF_HUB_DISABLE_IMPLICIT_TOKEN: "1" }, undefined],
  ])("with %j the token is %s", async (variables, expected) => {
    writeFolder(storeToken("stored\r\n"), { other: "other" });
    for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
    await expectSuccess();
    expect(tokensSent()).toEqual([expected]);
  });

  test("an expired token does not keep a public model away", async () => {
    storeToken("expired");
    hub.gate = ({ headers }, response) => headers.authorization && response.writeHead(401).end();
    await expectSuccess();
    expect(tokensSent()).toEqual(["Bearer expired", undefined]);
  });

  test.each(["variable", "file"])(
    "a token from a %s does not follow a redirect elsewhere",
    async (kind) => {
      if (kind === "file") storeToken("made-up");
      else vi.stubEnv("HF_TOKEN", "made-up");
      const seen = [];
      const storage = await serve((request, response) => {
        seen.push(request.headers.authorization);
        sendFile(request, response, WEIGHTS);
      });
      hub.faults = [status(302, { location: `${storage.url}/blob` })];
      await expectSuccess();
      expect(seen).toEqual([undefined]);
      for (const { headers } of hub.requests) expect(headers.authorization).toBe("Bearer made-up");
    },
  );

  /** Forwards plain HTTP and opens no tunnels, as many proxies do. Returns the URLs it is asked for. */
  async function useForwardingProxy() {
    const asked = [];
    const proxy = await serve((incoming, outgoing) => {
      asked.push(incoming.url);
      const upstream = get(incoming.url, { headers: incoming.headers }, (answer) => {
        answer.on("error", () => {}).pipe(outgoing.writeHead(answer.statusCode, answer.headers));
      });
      upstream.on("error", () => {});
      outgoing.on("close", () => upstream.destroy());
    });
    vi.stubEnv("HTTP_PROXY", proxy.url);
    return asked;
  }

  test("HTTP_PROXY carries the download, unless NO_PROXY says otherwise", async () => {
    const asked = await useForwardingProxy();
    vi.stubEnv("NO_PROXY", "127.0.0.1");
    await fetchModel({ weights: false });
    expect(asked).toEqual([]);
    vi.stubEnv("NO_PROXY", undefined);
    await expectSuccess();
    expect(asked).toEqual([expect.stringMatching(`^${hub.url}/.*model.safetensors$`)]);
  });

  test("a stall behind HTTP_PROXY is resumed", { timeout: 20_000 }, async () => {
    const asked = await useForwardingProxy();
    vi.stubEnv("HF_HUB_DOWNLOAD_TIMEOUT", "1");
    hub.faults = [stall];
    await expectSuccess();
    expect(ranges()).toEqual([undefined, "bytes=1000-"]);
    expect(asked.filter((url) => url.endsWith("model.safetensors"))).toHaveLength(2);
  });

  test("an HTTP_PROXY that wants a password is named", async () => {
    vi.stubEnv("HTTP_PROXY", (await serve(status(407))).url);
    await expect(fetchModel()).rejects.toThrow(/407.*PROXY/);
  });

  test("HTTPS_PROXY is asked for an https hub", async () => {
    const tunnels = new Set();
    const proxy = await serve(status(400));
    proxy.server.on("connect", (request, socket) => {
      tunnels.add(request.url);
      socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
    });
    vi.stubEnv("HTTPS_PROXY", proxy.url);
    vi.stubEnv("HF_ENDPOINT", hub.url.replace("http", "https"));
    await expect(fetchModel()).rejects.toThrow(/407.*HTTPS_PROXY/);
    expect([...tunnels]).toEqual([new URL(hub.url).host]);
  });

  test("no token or password is in an error or a stored file", async () => {
    const proxy = await serve(status(400));
    proxy.server.on("connect", (_, socket) => socket.end("HTTP/1.1 407 No\r\n\r\n"));
    const withPassword = (url) => url.replace("//", "//me:hush@");
    const failure = async () => inspect(await fetchModel().catch((error) => error), { depth: 9 });
    vi.stubEnv("HF_TOKEN", "hush");
    vi.stubEnv("HF_ENDPOINT", withPassword(hub.url));
    hub.faults = [status(401), status(401)];
    const messages = [await failure()];
    for (const address of [withPassword(proxy.url), "me:hush@ no address"]) {
      vi.stubEnv("HTTP_PROXY", address);
      messages.push(await failure());
    }
    for (const message of messages) expect(message).toMatch(/^(Refusal|Input|Environment)Error/);
    expect(messages.join()).not.toContain("hush");

    vi.stubEnv("HTTP_PROXY", undefined);
    await expectSuccess();
    const files = readdirSync(process.env.RESIDPROBE_HOME, {
      recursive: true,
      withFileTypes: true,
    });
    for (const file of files.filter((entry) => entry.isFile())) {
      expect(readFileSync(join(file.parentPath, file.name), "latin1")).not.toContain("hush");
    }
  });

  test.each(["HF_ENDPOINT", "HTTPS_PROXY", "HF_HUB_DOWNLOAD_TIMEOUT"])("a bad %s", async (name) => {
    vi.stubEnv(name, "nonsense");
    await expect(fetchModel()).rejects.toThrow(name);
  });
});
