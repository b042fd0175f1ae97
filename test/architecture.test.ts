import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";

/** Besides the files at the top of src, which any folder may import. */
const MAY_IMPORT = {
  cli: [
    "api",
    "report",
    "wording",
    "analyses",
    "artifacts",
    "stats",
    "data",
    "model",
    "hub",
    "cache",
    "formats",
  ],
  report: ["wording", "analyses", "artifacts", "stats", "data", "model", "hub", "cache", "formats"],
  api: ["wording", "analyses", "artifacts", "data", "model"],
  wording: ["analyses", "artifacts", "stats", "data", "model", "hub", "cache", "formats"],
  analyses: ["artifacts", "stats", "data", "model", "formats", "native"],
  artifacts: ["stats", "model", "formats"],
  stats: ["native"],
  data: ["formats"],
  model: ["checkpoint", "hub", "cache", "formats", "native"],
  checkpoint: ["formats", "native"],
  hub: ["cache", "formats"],
  cache: ["formats"],
  formats: [],
  native: [],
};

const root = new URL("../src/", import.meta.url);
const sources = readdirSync(root, { recursive: true })
  .map((path) => path.replaceAll("\\", "/"))
  .filter((path) => path.endsWith(".ts") && path.includes("/"))
  .map((path) => ({
    path,
    folder: path.split("/")[0],
    text: readFileSync(new URL(path, root), "utf8"),
  }));

const importsOf = ({ path, text }) =>
  [...text.matchAll(/(?:from |import\()"(\.[^"]+)"/g)].map(([, to]) =>
    posix.join(posix.dirname(path), to),
  );

test("the allowed imports hold no cycle", () => {
  const order = Object.keys(MAY_IMPORT);
  for (const [folder, others] of Object.entries(MAY_IMPORT)) {
    expect(others.filter((other) => order.indexOf(other) <= order.indexOf(folder))).toEqual([]);
  }
});

test("imports point one way", () => {
  const strays = sources.flatMap((source) => {
    const allowed = [
      source.folder,
      ...MAY_IMPORT[source.folder],
      "conversation.js",
      "errors.js",
      "options.js",
      "task.js",
    ];
    const outside = importsOf(source).filter((target) => !allowed.includes(target.split("/")[0]));
    return outside.map((target) => `${source.path} -> ${target}`);
  });
  expect(sources.flatMap(importsOf).length).toBeGreaterThan(100);
  expect(strays).toEqual([]);
});

test("no file imports itself through others, even for a type", () => {
  const imports = new Map(
    sources.map((source) => [source.path.replace(/ts$/, "js"), importsOf(source)]),
  );
  const cleared = new Set();
  const circles = [];
  function visit(file, trail) {
    if (trail.includes(file))
      circles.push([...trail.slice(trail.indexOf(file)), file].join(" -> "));
    else if (!cleared.has(file)) {
      for (const next of imports.get(file) ?? []) visit(next, [...trail, file]);
      cleared.add(file);
    }
  }
  for (const file of imports.keys()) visit(file, []);
  expect(circles).toEqual([]);
});

test.each([
  ["prints or exits", "cli", /console\.|process\.(stdout|stderr|exit)/],
  ["uses the network", "hub", /\bfetch\(|"undici"|"node:(https?|net)"/],
])("the only folder that %s is %s", (_, folder, pattern) => {
  const folders = sources.filter(({ text }) => pattern.test(text)).map((source) => source.folder);
  expect([...new Set(folders)]).toEqual([folder]);
});
