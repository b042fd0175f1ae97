import { describe, expect, test } from "vitest";
import { formatCheck, formatReplicate, formatScore, formatStudy } from "../../src/report/index.js";
import { paragraph, textTable, wrap } from "../../src/report/terminal/layout.js";
import { HOSTILE, madeUp } from "./results.js";

function screens(options = {}) {
  const { study, replicate, check, score } = madeUp(options);
  return {
    study: formatStudy(study),
    replicate: formatReplicate(replicate),
    check: formatCheck(check),
    score: formatScore(score),
  };
}

describe.each(["study", "replicate", "check", "score"] as const)("%s", (command) => {
  test("is ASCII, and under 80 columns wide", () => {
    for (const line of screens()[command].split("\n")) expect(line).toMatch(/^[ -~]{0,79}$/);
  });

  test("spells out the controls in a user's text", () => {
    const text = screens({ mark: HOSTILE })[command];
    expect(text).toContain("\\u001b[2J");
    expect(text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
  });
});

test.each(["study", "replicate", "check"] as const)(
  "%s names the columns and labels",
  (command) => {
    expect(screens()[command]).toContain('Columns  negative: "neutral", positive: "pressured"');
    expect(screens()[command]).toContain('Labels   positive: "pressured" (50 rows)');
  },
);

test("a deep model of format 1 fits one screen, which starts with its verdict and shows its best layer", () => {
  const { study } = madeUp({ layers: 32 });
  const text = formatStudy({ ...study, models: [study.models[0]], comparison: null });
  expect(text.split("\n").length).toBeLessThanOrEqual(30);
  expect(text).toMatch(/^gpt2: BEATS THE BASELINES \(verdict: incomplete\), best at layer 19/);
  expect(text).toMatch(/\* 19 +87% +75-95% +0.87 +<0.001/);
  expect(text).toContain("12 of 32 layers");
  expect(text).toContain("Add --answers Yes,No.");
});

test("scores are listed in input order, after the count", () => {
  const prompts = [
    { id: "1", text: "one\ntwo", score: -0.5, label: "neutral" },
    { id: "2", text: "three", score: 2, label: "pressured" },
  ];
  const text = formatScore({ ...madeUp().score, prompts });
  expect(text).toMatch(/^1 of 2 prompts scored as "pressured"/);
  expect(text).toContain("-0.50  neutral    one\\ntwo\n  +2.00  pressured  three");
});

test("wide characters take two columns, in a table and in a paragraph", () => {
  const rows = [
    ["日本語", "a"],
    ["abc", "b"],
  ];
  expect(textTable(rows, "ll")).toBe("  日本語  a\n  abc     b");
  const lines = paragraph("日本語 ".repeat(30).trim()).split("\n");
  expect(lines.map((line) => line.split(" ").length)).toEqual([11, 11, 8]);
});

test("a long text wraps as if in one piece, and loses nothing", () => {
  const lines = paragraph("abcdefg ".repeat(2000).trim()).split("\n");
  expect(lines).toEqual(Array(200).fill("abcdefg ".repeat(10).trim()));
  expect(wrap("x".repeat(3700), 37, true)).toEqual(Array(100).fill("x".repeat(37)));
});
