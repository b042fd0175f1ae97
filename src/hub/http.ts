import { type Dispatcher, EnvHttpProxyAgent, request } from "undici";
import { EnvironmentError, InputError, invalid } from "../errors.js";
import { TransientError } from "./retry.js";

const MAX_REDIRECTS = 10;
const DEFAULT_TIMEOUT_SECONDS = 30;

export type Response = Dispatcher.ResponseData;

export interface Connection {
  /** A successful response. `path` is under the hub's address, unless it is an address itself. */
  get(path: string, headers?: Record<string, string>): Promise<Response>;
  /** A response's body. A break in it is a `TransientError`. */
  chunks(response: Response): AsyncGenerator<Buffer>;
}

export interface Purpose {
  /** What is being fetched, for messages: "gpt2 (model.safetensors)". */
  subject: string;
  /** A model from the manifest exists and is public, so a refusal is not the user's mistake. */
  isPinned: boolean;
}

/** Lends `work` a connection to the hub. */
export async function withConnection<T>(
  { subject, isPinned }: Purpose,
  signal: AbortSignal | undefined,
  work: (connection: Connection) => Promise<T>,
): Promise<T> {
  const { endpoint, token, timeout } = readSettings(subject);
  const dispatcher = createDispatcher(timeout);
  const broken = (error: Error, host: string): never => {
    signal?.throwIfAborted();
    const cause = error.message || (error as NodeJS.ErrnoException).code;
    throw new TransientError(`the connection to ${host} failed (${cause})`);
  };

  async function get(path: string, headers: Record<string, string> = {}) {
    let url = new URL(path, endpoint);
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      if (url.protocol !== "https:" && url.protocol !== endpoint.protocol) {
        throw new EnvironmentError(`Cannot fetch ${subject}: the hub sent an insecure address.`);
      }
      // The token is for the hub alone, which hands large files over to other hosts.
      const isHub = url.origin === endpoint.origin;
      const credentials = token && isHub ? { authorization: `Bearer ${token}` } : {};
      const response = await request(url, {
        dispatcher,
        signal,
        headers: { "user-agent": "residprobe", ...headers, ...credentials },
      }).catch((error) => broken(error, url.host));
      if (response.statusCode < 300) return response;

      await response.body.dump();
      const { location } = response.headers;
      const next = typeof location === "string" && URL.parse(location, url.href);
      if (response.statusCode >= 400 || !next) {
        throw statusError(subject, response, url, isHub && !isPinned);
      }
      url = next;
    }
    throw new EnvironmentError(`Cannot fetch ${subject}: too many redirects. Check HF_ENDPOINT.`);
  }

  async function* chunks(response: Response) {
    try {
      yield* response.body;
    } catch (error) {
      broken(error as Error, endpoint.host);
    }
  }

  try {
    return await work({ get, chunks });
  } finally {
    await dispatcher.destroy();
  }
}

/** The variables mean what they mean to Python's huggingface_hub. */
function readSettings(subject: string) {
  const { HF_ENDPOINT, HF_TOKEN, HF_HUB_OFFLINE, HF_HUB_DOWNLOAD_TIMEOUT } = process.env;
  if (/^(1|on|yes|true)$/i.test(HF_HUB_OFFLINE?.trim() ?? "")) {
    throw new EnvironmentError(
      `Cannot fetch ${subject}, because HF_HUB_OFFLINE is set. Unset it for one run.`,
    );
  }
  const endpoint = URL.parse(
    (HF_ENDPOINT?.trim() || "https://huggingface.co").replace(/\/*$/, "/"),
  );
  if (!endpoint || !/^https?:$/.test(endpoint.protocol)) {
    throw new InputError("HF_ENDPOINT must be an address that starts with https:// or http://.");
  }
  const seconds = Number(HF_HUB_DOWNLOAD_TIMEOUT || DEFAULT_TIMEOUT_SECONDS);
  if (!(seconds > 0 && Number.isFinite(seconds))) {
    throw invalid("HF_HUB_DOWNLOAD_TIMEOUT", "a number of seconds", HF_HUB_DOWNLOAD_TIMEOUT);
  }
  return { endpoint, token: HF_TOKEN?.trim(), timeout: Math.ceil(seconds * 1000) };
}

function createDispatcher(timeout: number): Dispatcher {
  try {
    return new EnvHttpProxyAgent({ headersTimeout: timeout, bodyTimeout: timeout });
  } catch {
    // The value is left out, since it may hold a password.
    throw new InputError("HTTPS_PROXY and HTTP_PROXY must be addresses like http://host:port.");
  }
}

function statusError(subject: string, response: Response, url: URL, isNameInDoubt: boolean): Error {
  const status = response.statusCode;
  const answer = `${url.host} answered ${status}`;
  if (status === 408 || status === 429 || status >= 500) {
    return new TransientError(answer, retryAfterMs(response));
  }
  // To a stranger the hub answers 401 for a missing repository too.
  if (isNameInDoubt && (status === 401 || status === 403)) {
    return new InputError(
      `Cannot fetch ${subject}: ${answer}. Check the spelling. For a private or gated model, ` +
        "accept its terms on the hub and set HF_TOKEN to a valid token.",
    );
  }
  if (isNameInDoubt && status === 404) {
    return new InputError(
      `Cannot fetch ${subject}: ${answer}, not found. Check the name and any @revision.`,
    );
  }
  return new EnvironmentError(
    `Cannot fetch ${subject}: ${answer}. Check HF_ENDPOINT, HF_TOKEN and any proxy.`,
  );
}

/** Retry-After is either seconds or a date. */
function retryAfterMs(response: Response): number {
  const value = String(response.headers["retry-after"]);
  return (/^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now()) || 0;
}
