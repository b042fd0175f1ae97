import { z } from "zod";
import { EnvironmentError, InputError, RefusalError } from "../../errors.js";
import type { ListedFile, Listing } from "../manifest.js";
import { hasSafetensors } from "../model-files.js";
import type { HubModel } from "../name.js";
import { ACCESS_ADVICE, type Connection, withConnection } from "./http.js";
import { type RetryOptions, withRetries } from "./retry.js";

const MAX_PAGES = 50;
const MAX_PAGE_BYTES = 2 ** 24;

/** A safe file name on every system: no folder, drive letter, NTFS stream or Windows device. */
const PLAIN_NAME = /^(?!(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))\w[\w.-]{0,160}$/i;

const GIT_ID = z.string().regex(/^[0-9a-f]{40}$/);
const REVISION = z.object({ sha: GIT_ID });
const TREE = z.array(
  z.object({
    type: z.string(),
    path: z.string(),
    oid: z.string(),
    size: z.int().nonnegative().default(0),
    lfs: z.object({ oid: z.string() }).nullish(),
  }),
);

/** Asks the hub which commit a revision is, and which files that commit has. */
export function fetchListing(model: HubModel, options: RetryOptions): Promise<Listing> {
  const { name, repository, revision } = model;
  return withConnection({ subject: name, isPinned: false }, options.signal, async (connection) => {
    const get = <T>(path: string, schema: z.ZodType<T>) =>
      withRetries(name, () => getJson(connection, name, path, schema), options);
    const api = `api/models/${repository}`;
    const { value } = await get(`${api}/revision/${encodeURIComponent(revision)}`, REVISION);

    async function list(query: string): Promise<Listing["files"]> {
      const files: [string, ListedFile][] = [];
      let path: string | undefined = `${api}/tree/${value.sha}${query}`;
      for (let pages = 0; path; pages++) {
        if (pages === MAX_PAGES) throw new InputError(`${name} has too many files to be a model.`);
        const page: Page<z.infer<typeof TREE>> = await get(path, TREE);
        for (const { type, path: file, size, oid, lfs } of page.value) {
          hasFolders ||= type === "directory";
          if (type !== "file" || !isUsable(file)) continue;
          // The hub masks the hashes of a gated model's files from users who have no access.
          const isMasked = lfs && !/^[0-9a-f]{64}$/.test(lfs.oid);
          if (isMasked) throw new RefusalError(`${name} is gated: ${ACCESS_ADVICE}`);
          files.push([file, lfs ? { size, sha256: lfs.oid } : { size, gitId: oid }]);
        }
        path = page.next;
      }
      return Object.fromEntries(files);
    }
    let hasFolders = false;
    const top = await list("");
    // Subfolders matter only for GGUF files, and can hold thousands of others.
    const wantsGguf = model.quantization !== undefined || !hasSafetensors(Object.keys(top));
    const files = hasFolders && wantsGguf ? await list("?recursive=true") : top;
    return { repository, commit: value.sha, files };
  });
}

function isUsable(path: string): boolean {
  const names = /\.gguf$/i.test(path) ? path.split("/") : [path];
  return names.every((name) => PLAIN_NAME.test(name));
}

interface Page<T> {
  value: T;
  /** The address of the following page. */
  next?: string;
}

async function getJson<T>(
  connection: Connection,
  name: string,
  path: string,
  schema: z.ZodType<T>,
): Promise<Page<T>> {
  const response = await connection.get(path);
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of connection.chunks(response)) {
    bytes += chunk.length;
    if (bytes > MAX_PAGE_BYTES) break;
    chunks.push(chunk);
  }
  try {
    const value = schema.parse(JSON.parse(Buffer.concat(chunks).toString()));
    return { value, next: /<([^>]+)>;\s*rel="next"/.exec(String(response.headers.link))?.[1] };
  } catch (cause) {
    throw new EnvironmentError(
      `Cannot fetch ${name}: the answer is not a list of its files. ` +
        "Check HF_ENDPOINT, and whether the network wants you to sign in.",
      { cause },
    );
  }
}
