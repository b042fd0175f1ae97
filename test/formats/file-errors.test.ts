import { expect, test } from "vitest";
import { EnvironmentError, InputError } from "../../src/errors.js";
import { fileError } from "../../src/formats/file-errors.js";

const failure = (code) => Object.assign(new Error(code), { code, syscall: "open" });

test.each([
  ["ENOENT", undefined, InputError],
  ["EACCES", undefined, EnvironmentError],
  ["EACCES", InputError, InputError],
  ["EIO", InputError, EnvironmentError],
])("%s is blamed on the input or on the machine, case %#", (code, Known, Kind) => {
  expect(fileError(failure(code), "read", "a.csv", Known)).toBeInstanceOf(Kind);
});
