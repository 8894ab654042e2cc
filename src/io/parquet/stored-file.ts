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
  readonly path: string;
  #version?: string;

  constructor(path: string) {
    this.path = resolve(path);
  }

  /** The size of what the descriptor has opened. It throws unless that is the file as it was first seen. */
  checkedSize(descriptor: number): number {
    const status = fstatSync(descriptor, { bigint: true });
    this.#version ??= versionOf(status);
    if (this.#version === versionOf(status)) return Number(status.size);
    throw new BroadheadError("io", "it has changed since it was opened. Read or scan it again");
  }
}

/** Gives a file, which is opened the first time that it is asked for. */
export type OpenFiles = (stored: StoredFile) => OpenFile;

/** If a file that `work` has opened changes while it runs, that error replaces its result, or whatever else went wrong. */
export function withFiles<T>(work: (files: OpenFiles) => T): T {
  const descriptors = new Map<StoredFile, number>();
  const opened = new Map<StoredFile, OpenFile>();
  const open = (stored: StoredFile): OpenFile => {
    const descriptor = descriptors.get(stored) ?? openSync(stored.path, "r");
    descriptors.set(stored, descriptor);
    const file = { descriptor, size: stored.checkedSize(descriptor) };
    opened.set(stored, file);
    return file;
  };
  try {
    try {
      return work((stored) => opened.get(stored) ?? open(stored));
    } finally {
      for (const [stored, descriptor] of descriptors) stored.checkedSize(descriptor);
    }
  } finally {
    for (const descriptor of descriptors.values()) closeSync(descriptor);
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
