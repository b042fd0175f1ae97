import { expect, test } from "vitest";
import { byteSize } from "../../src/cli/options/values.js";
import { checkFits } from "../../src/model/weights/memory-plan.js";

const limit = (text) => byteSize(text);

test.each([1, 3e6, 123_456_789])(
  "the figure for %i bytes is the least limit that works",
  (bytes) => {
    let needed = 0;
    try {
      checkFits(bytes, 5e6, limit("100MB"));
    } catch ({ message }) {
      needed = Number(/needs (\d+) MB of memory, but the limit is 100 MB/.exec(message)[1]);
    }
    checkFits(bytes, 5e6, limit(`${needed}MB`));
    expect(() => checkFits(bytes, 5e6, limit(`${needed - 1}MB`))).toThrow(`is ${needed - 1} MB`);
  },
);

test("a figure that leaves out the model is given as too low", () => {
  expect(() => checkFits(0, 900e6, limit("1GB"))).toThrow(/needs over \d+ MB.*take 900 MB/);
});
