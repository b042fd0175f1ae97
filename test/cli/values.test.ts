import { expect, test } from "vitest";
import { byteSize, layerList, numberOrText } from "../../src/cli/options/values.js";
import { InputError } from "../../src/errors.js";

test("layers take indices and ranges, with commas or spaces", () => {
  expect(["0,6, 11", "2-4 8"].flatMap(layerList)).toEqual([0, 6, 11, 2, 3, 4, 8]);
  expect(layerList("-1,-4--3")).toEqual([-1, -4, -3]);
});

test.each(["", "8-4", "-1-3", "1.5", "1,,2", "0-99999999999"])(
  "the layers %j are refused",
  (text) => {
    expect(() => layerList(text)).toThrow(InputError);
  },
);

test("a size is in megabytes unless it has a unit", () => {
  const sizes = ["500", "500MB", "2GB", "1.5 gb", "1GiB"].map(byteSize);
  expect(sizes).toEqual([5e8, 5e8, 2e9, 1.5e9, 2 ** 30]);
  for (const text of ["0", "lots", "-2GB"]) expect(() => byteSize(text)).toThrow(InputError);
});

test("positions and strengths may be negative, and other text stays text", () => {
  expect(["-2", "mean", "-.5", "", "1e3"].map(numberOrText)).toEqual([-2, "mean", -0.5, "", "1e3"]);
});
