import { expect, test } from "vitest";
import { showProgress } from "../../src/cli/terminal/progress.js";

/** What is written for 100 even steps that take `milliseconds` in all. */
function written(milliseconds, screen = {}) {
  const writes = [];
  let done = 0;
  const display = showProgress(
    { ...screen, write: (text) => writes.push(text) },
    () => (done * milliseconds) / 100,
  );
  for (; done <= 100; done++) {
    display.update({ stage: "Reading \x1b[31mmodel", done, total: 100, unit: "steps" });
  }
  display.clear();
  return writes;
}

test("quick work shows nothing", () => {
  expect([...written(400), ...written(400, { isTTY: true })]).toEqual([]);
});

test("a log gets a few plain lines with the time left", () => {
  expect(written(10_000)).toEqual([
    "Reading \\u001b[31mmodel: 5%, 10 s left\n",
    "Reading \\u001b[31mmodel: 55%, 5 s left\n",
  ]);
});

test("a terminal gets one bar that fits its line, and is wiped at the end", () => {
  const frames = written(10_000, { isTTY: true, columns: 50 });
  expect(frames.join("")).toContain("[##########----------] 50%, 5 s left");
  expect(frames.join("")).not.toContain("\n");
  for (const frame of frames) expect(frame.replaceAll("\r", "").length).toBeLessThan(50);
  expect(frames.at(-1).trim()).toBe("");
});
