// A stamp is the hash of the sources that a build was made from.
import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "./commands.js";

/** Every file at or under a path. Paths are relative to the project. */
export function filesUnder(path) {
  if (statSync(join(ROOT, path)).isFile()) return [path];
  const names = readdirSync(join(ROOT, path)).sort();
  return names.flatMap((name) => filesUnder(join(path, name)));
}

/** A record of what `product` was made from: the files under `sources`, and any `settings`. */
export function stampFor({ name, product, sources, settings = {} }) {
  const hash = createHash("sha256").update(JSON.stringify(settings));
  for (const file of sources.flatMap(filesUnder)) {
    hash.update(file).update(readFileSync(join(ROOT, file)));
  }
  const digest = hash.digest("hex");
  const path = join(ROOT, "out/stamps", name);
  return {
    isCurrent: existsSync(product) && existsSync(path) && readFileSync(path, "utf8") === digest,
    /** A build that fails or is interrupted leaves no stamp. */
    renew(build) {
      rmSync(path, { force: true });
      build();
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, digest);
    },
  };
}
