import { EnvironmentError, InputError } from "../errors.js";

/** Causes that lie in the path the user gave. */
const PATH_FAULTS = new Map([
  ["ENOENT", "there is no such file or folder"],
  ["EISDIR", "it is a folder, not a file"],
  ["ENOTDIR", "part of the path is a file, not a folder"],
  ["EEXIST", "part of the path is a file, not a folder"],
  ["ENAMETOOLONG", "the name is too long"],
]);

const MACHINE_FAULTS = new Map([
  ["ENOSPC", "the disk is full. Free some space, or choose another drive"],
  ["EDQUOT", "the disk quota is used up. Free some space, or choose another drive"],
  ["EROFS", "the drive is read-only. Choose another place"],
  ["EACCES", "permission was denied. Check who may use the file and its folder"],
  ["EPERM", "permission was denied. Close any program that has it open, and check who may use it"],
  ["EBUSY", "another program has it open. Close that program and try again"],
]);

/** The `code` of a Node system error, such as "ENOENT". */
export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/** A failed file operation in the user's words. Any other error is returned as it is. */
export function fileError(error: unknown, action: "read" | "write", path: string): unknown {
  if (!(error instanceof Error && "syscall" in error)) return error;
  const code = errorCode(error) ?? "";
  const fault = PATH_FAULTS.get(code) ?? MACHINE_FAULTS.get(code) ?? error.message;
  const Kind = PATH_FAULTS.has(code) ? InputError : EnvironmentError;
  const explained = new Kind(`Cannot ${action} ${path}: ${fault}.`, { cause: error });
  return Object.assign(explained, { action });
}

export function notAFile(path: string): InputError {
  const fault = "it is a folder, a device or a broken link. Give a file's name";
  return Object.assign(new InputError(`Cannot write ${path}: ${fault}.`), { action: "write" });
}

/** Whether the fault lay in the place that was written to, so that another place might do. */
export function isWriteFailure(error: unknown): boolean {
  return error instanceof Error && "action" in error && error.action === "write";
}
