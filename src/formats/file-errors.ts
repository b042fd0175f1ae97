import { EnvironmentError, InputError } from "../errors.js";

/** What to say for each error code, and whether the user's path is wrong or the machine failed. */
const FAULTS: Record<string, [typeof InputError, string] | undefined> = {
  ENOENT: [InputError, "there is no such file or folder"],
  EISDIR: [InputError, "it is a folder, not a file"],
  ENOTDIR: [InputError, "part of the path is a file, not a folder"],
  EEXIST: [InputError, "part of the path is a file, not a folder"],
  ENAMETOOLONG: [InputError, "the name is too long"],
  ERR_INVALID_ARG_VALUE: [InputError, "that is not a file name"],
  ENOSPC: [EnvironmentError, "the disk is full. Free some space, or choose another drive"],
  EDQUOT: [EnvironmentError, "the disk quota is used up. Free some space, or choose another drive"],
  EROFS: [EnvironmentError, "the drive is read-only. Choose another place"],
  EACCES: [EnvironmentError, "permission was denied. Check who may use the file and its folder"],
  EPERM: [
    EnvironmentError,
    "permission was denied. Close any program that has it open, and check who may use it",
  ],
  EBUSY: [EnvironmentError, "another program has it open. Close that program and try again"],
};

/** The `code` of a Node system error, such as "ENOENT". */
export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

/**
 * A failed file operation in the user's words. Any other error is returned as it is.
 * `Known` replaces the class of every fault in the table.
 */
export function fileError(
  error: unknown,
  action: "read" | "write",
  path: string,
  Known?: typeof InputError,
): unknown {
  const known = FAULTS[errorCode(error) ?? ""];
  if (!(error instanceof Error && (known || "syscall" in error))) return error;
  const [Kind, fault] = known ? [Known ?? known[0], known[1]] : [EnvironmentError, error.message];
  const explained = new Kind(`Cannot ${action} ${path}: ${fault}.`, { cause: error });
  return Object.assign(explained, { action });
}

export function notAFile(path: string): InputError {
  const fault = "it is a folder, a device or a broken link. Give a file's name";
  return Object.assign(new InputError(`Cannot write ${path}: ${fault}.`), { action: "write" });
}

/** Whether a write failed because of its destination, so that another path might work. */
export function isWriteFailure(error: unknown): boolean {
  return error instanceof Error && "action" in error && error.action === "write";
}
