// The errors of reading a Parquet file. Each is raised with its cause alone, and gains the file's name on its way out.

import { BroadheadError, kindOf, messageOf } from "../../errors.js";

/** `cause` is a clause, such as "its footer is cut short". */
export function damaged(cause: string): BroadheadError {
  return new BroadheadError("invalid", cause);
}

/** Whether the error comes of what a file holds, and not of the machine or the user. */
export const isAboutFile = (error: unknown): boolean => ["invalid", "io", "unsupported"].includes(kindOf(error) ?? "");

/** Runs `work`, and names the column in any error that is about the file. */
export function inColumn<T>(name: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const kind = kindOf(error);
    if (!kind || !isAboutFile(error)) throw error;
    throw new BroadheadError(kind, `in the column ${JSON.stringify(name)}, ${messageOf(error)}`, { cause: error });
  }
}

/** Runs `work`, and names the file in any error that is about it. The system's own errors pass unchanged. */
export function inFile<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const kind = kindOf(error);
    if (!kind || kind === "interrupted" || kind === "device") throw error;
    const hint = kind === "invalid" ? " The file may be truncated or damaged." : "";
    const message = `Cannot read ${path} as Parquet: ${messageOf(error).replace(/\.?$/, ".")}${hint}`;
    throw new BroadheadError(kind, message, { cause: error });
  }
}
