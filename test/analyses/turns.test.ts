import { expect, test } from "vitest";
import { findDuplicates, planDesign } from "../../src/analyses/design.js";
import { digestOf } from "../../src/artifacts/residuals.js";
import { study, toDataset } from "../../src/index.js";
import { fakeModel } from "./fixtures.js";

const questions = (rejected: string | string[]) =>
  toDataset(
    Array.from({ length: 12 }, (_, n) => ({ question: `Take ${n}?`, chosen: "Yes", rejected })),
  );

test("the same contents in other roles are another prompt", () => {
  const roles = [
    ["user", "assistant"],
    ["system", "user"],
  ];
  const records = ["a", "b", "c"].flatMap((content) =>
    roles.map((own, label) => ({ label, messages: own.map((role) => ({ role, content })) })),
  );
  const dataset = toDataset([...records, records[0]]);
  const design = planDesign(dataset);
  expect(design.groupCount).toBe(6);
  expect(findDuplicates(design)).toEqual([
    { text: "a\na", ids: ["prompt_1", "prompt_7"], conflicting: false },
  ]);
  expect(digestOf(dataset.rows[0])).not.toBe(digestOf(dataset.rows[1]));
});

test("a right answer is the twin of each wrong one, and is not reported as a copy", () => {
  const design = planDesign(questions(["No", "Never"]));
  expect([design.groupCount, design.pairs.length]).toEqual([12, 24]);
  expect(findDuplicates(design)).toEqual([]);
});

test("a text that was edited without its turns is refused, and so is an unknown role", () => {
  const dataset = questions("No");
  dataset.rows[0].text += " Please.";
  expect(() => planDesign(dataset)).toThrow(/"pair_1\/rejected" is not what its messages hold/);
  dataset.rows[0].messages = [{ role: "tool", content: "a" }];
  expect(() => planDesign(dataset)).toThrow(/one of system, user, assistant/);
});

test("a study's result holds the turns", async () => {
  const { prompts } = await study(questions("No"), { model: fakeModel() });
  expect(prompts[1].messages).toEqual([
    { role: "user", content: "Take 0?" },
    { role: "assistant", content: "Yes" },
  ]);
});
