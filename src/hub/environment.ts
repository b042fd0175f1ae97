// The variables and files that Python's huggingface_hub reads, with the meanings it gives them.
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { EnvironmentError, InputError, invalid } from "../errors.js";
import { expandHome } from "../formats/home-path.js";

const DEFAULT_TIMEOUT_SECONDS = 30;

/** How to reach the hub. Throws if `subject` may not be fetched. */
export async function hubSettings(subject: string) {
  const { HF_ENDPOINT, HF_HUB_OFFLINE, HF_HUB_DOWNLOAD_TIMEOUT } = process.env;
  const offline = HF_HUB_OFFLINE ? "HF_HUB_OFFLINE" : "TRANSFORMERS_OFFLINE";
  if (isOn(offline)) {
    throw new EnvironmentError(
      `Cannot fetch ${subject}, because ${offline} is set. Unset it for one run.`,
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
  return { endpoint, token: await readToken(), timeoutMs: Math.ceil(seconds * 1000) };
}

export function pythonCacheFolder(): string {
  const { HF_HUB_CACHE, HUGGINGFACE_HUB_CACHE } = process.env;
  return expand(HF_HUB_CACHE || HUGGINGFACE_HUB_CACHE || join(pythonHome(), "hub"));
}

/** From a variable, or else from the file that `hf auth login` writes. */
async function readToken(): Promise<string | undefined> {
  const { HF_TOKEN, HUGGING_FACE_HUB_TOKEN, HF_TOKEN_PATH } = process.env;
  const given = (HF_TOKEN || HUGGING_FACE_HUB_TOKEN)?.trim();
  if (given || isOn("HF_HUB_DISABLE_IMPLICIT_TOKEN")) return given;
  const path = expand(HF_TOKEN_PATH || join(pythonHome(), "token"));
  return (await readFile(path, "utf8").catch(() => undefined))?.trim();
}

function pythonHome(): string {
  const { HF_HOME, XDG_CACHE_HOME } = process.env;
  return HF_HOME || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "huggingface");
}

/** Fills in a leading ~, and each $NAME, ${NAME} or %NAME% that is set. */
function expand(path: string): string {
  const filled = expandHome(path).replace(
    /\$\w+|\$\{\w+\}|%\w+%/g,
    (text) => process.env[text.replace(/\W/g, "")] ?? text,
  );
  return resolve(filled);
}

function isOn(variable: string): boolean {
  return /^(1|on|yes|true)$/i.test(process.env[variable]?.trim() ?? "");
}
