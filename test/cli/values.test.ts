import { expect, test } from "vitest";
import { byteSize, decimal, layerList, position } from "../../src/cli/options/values.js";
import { InputError } from "../../src/errors.js";

test("layers take indices and ranges, with commas or spaces", () => {
  expect(layerList(["0,6, 11", "2-4 8"])).toEqual([0, 6, 11, 2, 3, 4, 8]);
});

test.each(["", "8-4", "-1", "1.5", "1,,2", "0-99999999999"])(
  "the layers %j are refused",
  (text) => {
    expect(() => layerList([text])).toThrow(InputError);
  },
);

test("a size is in megabytes unless it has a unit", () => {
  const sizes = ["500", "500MB", "2GB", "1.5 gb", "1GiB"].map((text) => byteSize("--size", text));
  expect(sizes).toEqual([5e8, 5e8, 2e9, 1.5e9, 2 ** 30]);
  for (const text of ["0", "lots", "-2GB"])
    expect(() => byteSize("--size", text)).toThrow(InputError);
});

test("positions and strengths may be negative", () => {
  expect([position("-2"), position("mean"), decimal("--strength", "-.5")]).toEqual([
    -2,
    "mean",
    -0.5,
  ]);
  expect(() => position("lastword")).toThrow('Did you mean "last-word"?');
  expect(() => decimal("--strength", "")).toThrow(InputError);
});
