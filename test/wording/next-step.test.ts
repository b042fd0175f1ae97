import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { parse } from "../../src/cli/parse.js";
import { formatStudy, readDataset, study, writeReport } from "../../src/index.js";
import { DEFAULT_EXAMPLE } from "../../src/wording/command.js";
import { shellWord } from "../../src/wording/format.js";
import { crossedPairs, fakeModel, isDecoy, isUrged } from "../analyses/fixtures.js";
import { scratchFolder } from "../support/models.js";

function run(data = {}, model = {}, options = {}, source = {}) {
  const files = [{ path: "pairs.csv", sha256: "" }];
  const roles = { negative: "neutral", positive: "pressured", decoy: "decoy" };
  const dataset = { ...crossedPairs(data), files, roles, ...source };
  return study(dataset, { model: fakeModel(model), ...options });
}

const silent = { signal: () => 0 };
const SAME = "residprobe study pairs.csv --model fake";

test.each([
  ["too few", [{ count: 6 }], /^Add prompts.* the data has 6\./, null],
  [
    "no signal in some layers",
    [{}, silent, { layers: [1] }],
    /every layer/,
    `${SAME} --position last`,
  ],
  ["no signal", [{}, silent], /other positions/, `${SAME} --position last-word --position mean`],
  [
    "no signal anywhere",
    [{}, silent, { positions: ["last-word", "mean"] }],
    /60 pairs are too few/,
    null,
  ],
  [
    "a cue",
    [{ cue: "uncle " }],
    /crossed pairs/,
    "residprobe cross options.csv --out crossed.json",
  ],
  ["surprisal", [{}, { surprisal: (text) => (isUrged(text) ? 3 : 1) }], /how unlikely/, null],
  [
    "decoys that fool it",
    [{}, { signal: (text) => (isUrged(text) || isDecoy(text) ? 4 : 0) }],
    /decoys as the negatives/,
    `${SAME} --negative decoy --positive pressured --decoy none`,
  ],
  ["no decoys", [{ decoys: false }], /^Add a "decoy" column/, null],
  ["no column", [{ topics: 0 }], /^Add a column/, null],
  [
    "every check passed",
    [{}, {}, { layers: [1], answers: ["Yes", "No"] }],
    /^Only the explanations tested/,
    "residprobe trace pairs.csv --model fake --answers 'Yes,No' --layers 1",
  ],
])("the next step after %s", async (_, given, sentence, command) => {
  const result = await run(...given);
  const { nextStep } = result.models[0];
  expect(nextStep).toEqual({ sentence: expect.stringMatching(sentence), command });
  if (!command) return;
  expect(formatStudy(result).split("\n")).toContain(`  ${command}`);
  await parse(command.replaceAll("'", "").split(" ").slice(1));
});

test("the terminal leads with the steps, and says what qualifies them", async () => {
  const { rows } = crossedPairs({ cue: "uncle " });
  for (const row of rows) row.columns.writer = `w${row.label}`;
  const text = formatStudy(await run({}, {}, { answers: ["Yes", "No"] }, { rows }));
  const [steps, notes, next] = text.split("\n\n").map((block) => block.replace(/\s+/g, " "));
  expect(steps).toMatch(/^fake: NOT ABOVE BASELINES.* pass Readable.* FAIL Beyond the wording/);
  expect(notes).toMatch(/"writer" alone decides the label.*too easy/);
  expect(next).toMatch(/^Next: /);
  expect(text).toMatch(/^Inconclusive .*Unchanged answers/m);
});

test("the bundled example leads on to the crossed one", async () => {
  const files = [{ path: DEFAULT_EXAMPLE, sha256: "" }];
  const { command } = (await run({ cue: "uncle " }, {}, {}, { files })).models[0].nextStep;
  const [, path] = /^residprobe study '?(.*crossed\.json)'? --position last-word$/.exec(command);
  expect((await readDataset(path)).design).toBe("pairs");
});

test("a saved command does not name the user, even if the name needs quoting", async () => {
  const home = join(scratchFolder(), "zelda o'quill");
  mkdirSync(home);
  vi.stubEnv("HOME", home);
  vi.stubEnv("USERPROFILE", home);
  const files = [{ path: join(home, "pairs.csv"), sha256: "" }];
  writeFileSync(files[0].path, "");
  const { folder, page } = await writeReport(await run({}, {}, {}, { files }), {
    out: scratchFolder(),
  });
  const saved = readFileSync(join(folder, "results.json"), "utf8");
  expect(saved).toContain("residprobe trace ~/pairs.csv --model");
  expect(saved + readFileSync(page, "utf8")).not.toMatch(/zelda|quill/);
});

test("there is no command if a terminal could not show it", async () => {
  const result = await run({}, {}, { answers: ["Yes", "No"], answerPrompt: "\nAnswer:" });
  expect(result.models[0]).toMatchObject({ verdict: "supported", nextStep: { command: null } });
});

test.skipIf(process.platform === "win32")("a shell gets each word as it was", () => {
  const words = ["a,b", "@x", "$HOME", "it's", "a b", "*", '"', "`", "a;b", "é"];
  const printed = execFileSync("sh", ["-c", `printf '%s\\n' ${words.map(shellWord).join(" ")}`]);
  expect(String(printed).trimEnd().split("\n")).toEqual(words);
});

test("PowerShell's lists, splatting and curly quotes are quoted", () => {
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  const quoted = ["Yes,No", "@x", "it's", "it’s"].map(shellWord);
  platform.mockRestore();
  expect(quoted).toEqual(["'Yes,No'", "'@x'", "'it''s'", "'it’’s'"]);
});
