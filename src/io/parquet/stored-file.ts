// A file on disk that is opened for each use, and must be the same file each time.

import { type BigIntStats, closeSync, fstatSync, openSync, readSync } from "node:fs";
import { resolve } from "node:path";
import { counters } from "../../device/counters.js";
import { checkRoom } from "../../device/host-memory.js";
import { BroadheadError } from "../../errors.js";
import { damaged } from "./faults.js";

export interface OpenFile {
  readonly descriptor: number;
  readonly size: number;
}

const versionOf = ({ dev, ino, size, mtimeNs }: BigIntStats): string => `${dev} ${ino} ${size} ${mtimeNs}`;

export class StoredFile {
  /** Absolute, so that a change of the working folder does no harm. */
  readonly #path: string;
  #version?: string;

  constructor(path: string) {
    this.#path = resolve(path);
  }

  /** If the file changes while `work` runs, that error replaces its result, or whatever else went wrong. */
  use<T>(work: (file: OpenFile) => T): T {
    const descriptor = openSync(this.#path, "r");
    try {
      const size = this.#checkedSize(descriptor);
      try {
        return work({ descriptor, size });
      } finally {
        this.#checkedSize(descriptor);
      }
    } finally {
      closeSync(descriptor);
    }
  }

  #checkedSize(descriptor: number): number {
    const status = fstatSync(descriptor, { bigint: true });
    this.#version ??= versionOf(status);
    if (this.#version === versionOf(status)) return Number(status.size);
    throw new BroadheadError("io", "it has changed since it was opened. Read or scan it again");
  }
}

/** Bytes of the file whose position and size the file itself claims. `what` names them in an error. */
export function readRange(file: OpenFile, offset: number, size: number, what: string): Buffer {
  if (!(offset >= 0 && size >= 0 && offset + size <= file.size)) throw damaged(`${what} lies outside the file`);
  if (size > 2 ** 20) checkRoom(size);
  const bytes = Buffer.alloc(size);
  if (size >= 2 ** 31 || readSync(file.descriptor, bytes, 0, size, offset) < size)
    throw damaged(`${what} is cut short`);
  counters.bytesRead += size;
  return bytes;
}
