// The way to the readers and writers that run in Python, and from their exceptions to the engine's errors. Python lies
// above this layer, so the link is given from there.

import type { TableData } from "../arrow/data.js";
import { BroadheadError, type ErrorKind, messageOf } from "../errors.js";

export interface ReadStep {
  /** Absent when there is only progress to report. It is valid until the next step. */
  readonly batch?: TableData;
  readonly bytesRead: number;
  /** The memory that Python has taken for the file so far. */
  readonly bytesHeld: number;
}

export interface FileReader {
  /** Undefined at the end. */
  next(): Promise<ReadStep | undefined>;
  /** Gives what the user should know of how the file was read. */
  close(): Promise<string[]>;
}

export interface FileWriter {
  write(batch: TableData): Promise<void>;
  close(complete: boolean): Promise<void>;
}

export interface FileLink {
  /** The types of columns are given as a table without rows. */
  openReader(
    path: string,
    settings: Readonly<Record<string, unknown>> & { readonly types?: TableData },
  ): Promise<FileReader>;
  openWriter(path: string, settings: object): Promise<FileWriter>;
  /** The class and the message of an exception of Python's. Undefined for any other error. */
  exceptionOf(error: unknown): { readonly type: string; readonly said: string } | undefined;
}

let link: FileLink | undefined;

export function useFileLink(given: FileLink): void {
  link = given;
}

export function fileLink(): FileLink {
  if (!link) throw new Error("No link to Python has been given.");
  return link;
}

const KINDS: readonly (readonly [RegExp, ErrorKind])[] = [
  [/Key/, "key"],
  [/Type/, "type"],
  [/NotImplemented|ModuleNotFound/, "unsupported"],
  [/Memory/, "memory"],
  [/Capacity/, "capacity"],
  [/Value|Invalid/, "invalid"],
];

const SYSTEM_FAULTS: Readonly<Record<string, string>> = {
  ENOENT: "there is no such file or folder.",
  ENOTDIR: "there is no such folder.",
  EACCES: "permission was denied.",
};

/** `failure` is "Cannot read x". `hint` follows what Python says of the contents. The engine's own errors pass. */
export function fileError(failure: string, error: unknown, hint = ""): unknown {
  const { code, syscall } = Object(error) as NodeJS.ErrnoException;
  if (syscall)
    return new BroadheadError("io", `${failure}: ${SYSTEM_FAULTS[code ?? ""] ?? messageOf(error)}`, { cause: error });
  const exception = link?.exceptionOf(error);
  if (!exception) return error;
  const { type, said } = exception;
  const kind = KINDS.find(([pattern]) => pattern.test(type))?.[1] ?? "io";
  const cause = (type === "KeyError" ? said.slice(1, -1).replaceAll("\\'", "'") : said).replace(/\.?$/, ".");
  const missing = type === "ModuleNotFoundError" ? " Files need pyarrow: run pip install pyarrow." : "";
  return new BroadheadError(kind, `${failure}: ${cause}${missing}${kind === "io" || kind === "invalid" ? hint : ""}`);
}
