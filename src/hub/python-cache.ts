// The cache of Python's huggingface_hub, which is only ever read:
// models--OWNER--NAME/refs/REVISION holds a commit, and snapshots/COMMIT/ holds its files.
import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { expandHome } from "../formats/home-path.js";
import type { HubModel } from "./name.js";

/** The folder of each cached commit of a repository. */
export async function pythonSnapshots(repository: string): Promise<string[]> {
  const snapshots = join(repositoryFolder(repository), "snapshots");
  const commits = await readdir(snapshots).catch(() => []);
  return commits.map((commit) => join(snapshots, commit));
}

/** The folder that Python itself would load offline for this revision. */
export async function pythonSnapshot(model: HubModel): Promise<string | undefined> {
  const folder = repositoryFolder(model.repository);
  const ref = join(folder, "refs", model.revision);
  const commit = (await readFile(ref, "utf8").catch(() => model.revision)).trim();
  const snapshot = join(folder, "snapshots", commit);
  return /^[0-9a-f]{40}$/.test(commit) && existsSync(snapshot) ? snapshot : undefined;
}

function repositoryFolder(repository: string): string {
  const { HF_HUB_CACHE, HUGGINGFACE_HUB_CACHE, HF_HOME, XDG_CACHE_HOME } = process.env;
  const home = HF_HOME || join(XDG_CACHE_HOME || join(homedir(), ".cache"), "huggingface");
  const cache = HF_HUB_CACHE || HUGGINGFACE_HUB_CACHE || join(home, "hub");
  const folder = `models--${repository.replace("/", "--")}`;
  return resolve(expandHome(cache), folder);
}
