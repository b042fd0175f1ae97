// The folders of Ollama and LM Studio, as those programs lay them out.
import { join } from "node:path";
import { sha256, writeFolder } from "./mock-hub.js";

/** `place` is HOST/NAMESPACE/MODEL/TAG, and `layers` has each one's content by its kind. */
export function pullWithOllama(folder, place, layers) {
  const listed = Object.entries(layers).map(([kind, content]) => {
    writeFolder(join(folder, "blobs"), { [`sha256-${sha256(content)}`]: content });
    const mediaType = `application/vnd.ollama.image.${kind}`;
    return { mediaType, digest: `sha256:${sha256(content)}`, size: Buffer.byteLength(content) };
  });
  const manifest = JSON.stringify({ schemaVersion: 2, layers: listed });
  writeFolder(join(folder, "manifests"), { [place]: manifest });
  return join(folder, "blobs", `sha256-${sha256(layers.model ?? "")}`);
}
