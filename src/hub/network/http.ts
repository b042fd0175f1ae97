import { type Dispatcher, EnvHttpProxyAgent, request } from "undici";
import { EnvironmentError, InputError, RefusalError } from "../../errors.js";
import { hubSettings } from "../environment.js";
import { RateLimitError, TransientError } from "./retry.js";

const MAX_REDIRECTS = 10;
/** How many of a host's addresses can be tried within the timeout. */
const ADDRESSES_PER_TIMEOUT = 6;

export const ACCESS_ADVICE =
  "accept its terms on the hub, and set HF_TOKEN to a valid token or run `hf auth login`.";

export type Response = Dispatcher.ResponseData;

export interface Connection {
  /** A successful response. `path` is relative to the hub's address, or is a whole URL. */
  get(path: string, headers?: Record<string, string>): Promise<Response>;
  /** A response's body. A broken connection is a `TransientError`. */
  chunks(response: Response): AsyncGenerator<Buffer>;
}

export interface FetchSubject {
  /** What is being fetched, for messages: "gpt2 (model.safetensors)". */
  subject: string;
  /** A model from the manifest exists and is public, so a refusal is not the user's mistake. */
  isPinned: boolean;
}

/** Runs `work` with a connection to the hub, and then closes it. */
export async function withConnection<T>(
  { subject, isPinned }: FetchSubject,
  signal: AbortSignal | undefined,
  work: (connection: Connection) => Promise<T>,
): Promise<T> {
  let { endpoint, token, timeoutMs } = await hubSettings(subject);
  const dispatcher = createDispatcher(timeoutMs);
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
        // Those of a dispatcher do not reach a request that a proxy forwards.
        headersTimeout: timeoutMs,
        bodyTimeout: timeoutMs,
        headers: { "user-agent": "residprobe", ...headers, ...credentials },
      }).catch((error) => broken(error, url.host));
      if (response.statusCode < 300) return response;

      await response.body.dump();
      if (response.statusCode === 401 && token && isHub) {
        // An expired token must not stand in the way of a public model.
        token = undefined;
        continue;
      }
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

function createDispatcher(timeout: number): Dispatcher {
  // By default Node drops an address after 250 ms, which is less than a slow link's round trip.
  const autoSelectFamilyAttemptTimeout = Math.ceil(timeout / ADDRESSES_PER_TIMEOUT);
  const connect = { timeout, autoSelectFamilyAttemptTimeout };
  try {
    return new EnvHttpProxyAgent({
      // One large file at a time gains nothing from HTTP/2, whose flow control can slow it.
      allowH2: false,
      connect,
      proxyTls: connect,
      requestTls: connect,
    });
  } catch {
    // The value is left out, since it may hold a password.
    throw new InputError("HTTPS_PROXY and HTTP_PROXY must be addresses like http://host:port.");
  }
}

function statusError(subject: string, response: Response, url: URL, mayBeMisnamed: boolean): Error {
  const status = response.statusCode;
  const answer = `${url.host} answered ${status}`;
  if (status === 429) return new RateLimitError(answer, rateLimitMs(response));
  if (status === 408 || status >= 500) return new TransientError(answer, retryAfterMs(response));
  // Without a token, the hub answers 401 for a missing repository too.
  if (mayBeMisnamed && (status === 401 || status === 403)) {
    return new RefusalError(
      `Cannot fetch ${subject}: ${answer}. Check the spelling. For a private or gated model, ` +
        ACCESS_ADVICE,
    );
  }
  if (mayBeMisnamed && status === 404) {
    const isRepositoryOpen = response.headers["x-error-code"] === "RevisionNotFound";
    return new (isRepositoryOpen ? InputError : RefusalError)(
      `Cannot fetch ${subject}: ${answer}, not found. Check the name and any @revision.`,
    );
  }
  return new EnvironmentError(
    `Cannot fetch ${subject}: ${answer}. Check HF_ENDPOINT, HF_TOKEN and any proxy.`,
  );
}

/** In `RateLimit: "api";r=0;t=20`, no requests remain for 20 seconds, rounded down. */
function rateLimitMs(response: Response): number {
  const seconds = /;\s*r\s*=\s*0\s*;\s*t\s*=\s*(\d+)/.exec(String(response.headers.ratelimit))?.[1];
  return seconds ? (Number(seconds) + 1) * 1000 : retryAfterMs(response);
}

/** Retry-After is either seconds or a date. */
function retryAfterMs(response: Response): number {
  const value = String(response.headers["retry-after"]);
  return (/^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now()) || 0;
}
