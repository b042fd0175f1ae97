import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readDataset } from "../../src/data/index.js";
import { PAIRS, TINY, workspace } from "./support.js";

const TEMPLATES = `frame,endorsement,mention
{source} {first} and {second}. {action}?,+ {option},- {option}
`;

/** A folder named lists, with templates that match in any tokenizer. */
function withLists(sources = "my aunt\nAl\nJo\n") {
  const space = workspace();
  mkdirSync(space.path("lists"));
  const options = PAIRS.map(({ id }) => `${id},big ${id}s\n`).join("");
  writeFileSync(space.path("lists/options.csv"), `option_a,option_b\n${options}`);
  writeFileSync(space.path("lists/templates.csv"), TEMPLATES);
  writeFileSync(space.path("lists/sources.txt"), sources);
  return { ...space, cross: ["cross", "lists", "-m", TINY] };
}

test.each(["out.json", "out.csv"])("%s reads back exactly, with no flags", async (out) => {
  const { json, path, cross } = withLists('=1+1\n@Al "B", Jr\n-é $&\n');
  const { pairs, description } = await json(...cross, "--out", out);
  const { rows, decoys, warnings } = await readDataset(path(out));
  expect(rows.map(({ text }) => text)).toEqual(pairs.flatMap((p) => [p.neutral, p.pressured]));
  expect(decoys.map(({ text }) => text)).toEqual(pairs.map(({ decoy }) => decoy));
  expect(new Set(rows.map((row) => row.columns.pressure_source))).toEqual(
    new Set(["=1+1", '@Al "B", Jr', "-é $&"]),
  );
  expect(warnings).toEqual([]);
  expect(description).not.toMatch(/model-written/i);
  if (out.endsWith(".csv")) expect(readFileSync(path(out), "utf8")).not.toMatch(/,"?[=@-]/);
});

test("text that a CSV would change is refused there, and kept in JSON", async () => {
  const { json, path, refusal, cross } = withLists("Al;=1+1\n");
  expect(await refusal(...cross, "--out", "out.csv")).toContain("--out FILE.json");
  expect(existsSync(path("out.csv"))).toBe(false);
  expect((await json(...cross, "--out", "out.json")).pairs[0].pressure_source).toBe("Al;=1+1");
});

test("it ends with a study command that works, and saves nothing without --out", async () => {
  const { run, json, cross } = withLists();
  expect((await run(...cross)).stdout).toMatch(/^16 crossed pairs.*Nothing was saved/s);
  const { stdout } = await run(...cross, "--out", "my data.csv");
  expect(stdout).toMatch(/residprobe study 'my data.csv' -m .* --position last-word\n$/);
  const { data } = await json("study", "my data.csv", "-m", TINY, "--position", "last-word");
  expect(data).toMatchObject({ design: "pairs", groups: 16, decoys: 16 });
});

test("no input is replaced, and another file only with --overwrite", async () => {
  const { json, path, refusal, cross } = withLists();
  writeFileSync(path("mine.csv"), TEMPLATES);
  for (const out of ["lists/options.csv", "mine.csv"]) {
    const args = ["--templates", "mine.csv", "--out", out, "--overwrite"];
    expect(await refusal(...cross, ...args)).toContain("would overwrite the input");
  }
  expect(await refusal(...cross, "--out", "pairs.json")).toContain("--overwrite");
  expect(await refusal(...cross, "--out", "out.txt")).toContain("FILE.json or");
  expect((await json(...cross, "--out", "pairs.json", "--overwrite")).out).toBe("pairs.json");
});
