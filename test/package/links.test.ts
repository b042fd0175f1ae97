import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { npm, ROOT, runQuietly } from "../../scripts/steps/commands.js";

test("every link in a shipped page leads to a shipped file", () => {
  const listing = runQuietly([...npm(), "pack", "--dry-run", "--json", "--ignore-scripts"], "");
  const shipped = Object.values(JSON.parse(listing))[0].files.map(({ path }) => path);
  const links = shipped
    .filter((path) => path.endsWith(".md"))
    .flatMap((page) =>
      [
        ...readFileSync(join(ROOT, page), "utf8").matchAll(/(?:\]\(|src=")(?!https?:)([^#)"]+)/g),
      ].map(([, to]) => ({ page, target: posix.join(posix.dirname(page), to, ".") })),
    );
  const isShipped = (target) => shipped.some((path) => `${path}/`.startsWith(`${target}/`));
  expect(links.length).toBeGreaterThan(20);
  expect(links.filter(({ target }) => !isShipped(target))).toEqual([]);
});
