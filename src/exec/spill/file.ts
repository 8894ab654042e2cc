// A temporary file of column data. It has no name from the moment that it is open, so the system reclaims its space
// however the query or the process ends. Only the buffers are in the file; their layout stays in memory.

import { randomBytes } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type ArrayData, chunked } from "../../arrow/data.js";
import { DataBuffer, scoped } from "../../device/buffer.js";
import { counters } from "../../device/counters.js";
import { cpuDevice } from "../../device/cpu.js";
import { onDevice } from "../../device/current.js";
import { HostMemory } from "../../device/host-memory.js";
import { withRoom } from "../../device/pressure.js";
import { BroadheadError, messageOf } from "../../errors.js";
import type { PlanColumn } from "../../plan/term.js";
import type { Arena } from "../arena.js";
import { Batch } from "../batch.js";
import { detached } from "../detach.js";

/** One call reads or writes less than 2 GiB. */
const MOST_AT_ONCE = 2 ** 30;

type Extent = readonly [start: number, size: number];

interface WrittenArray extends Omit<ArrayData, "validity" | "buffers" | "children" | "dictionary"> {
  readonly validity?: Extent;
  readonly buffers: readonly Extent[];
  readonly children: readonly WrittenArray[];
  readonly dictionary?: WrittenArray;
}

/** Where the rows of one batch lie. */
export interface Block {
  readonly length: number;
  readonly bytes: number;
  readonly arrays: readonly WrittenArray[];
}

function withFolder<T>(work: (folder: string) => T): T {
  const folder = process.env.BROADHEAD_SPILL || tmpdir();
  try {
    return work(folder);
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).syscall) throw error;
    const remedy = "BROADHEAD_SPILL sets the folder.";
    throw new BroadheadError(
      "io",
      `The query outgrew memory, and cannot keep its rows in ${folder}: ${messageOf(error)}. ${remedy}`,
      { cause: error },
    );
  }
}

export class SpillFile implements Disposable {
  readonly #descriptor: number;
  #size = 0;

  constructor(readonly columns: readonly PlanColumn[]) {
    this.#descriptor = withFolder((folder) => {
      const path = join(folder, `broadhead-${randomBytes(8).toString("hex")}.spill`);
      const descriptor = openSync(path, "wx+", 0o600);
      unlinkSync(path);
      return descriptor;
    });
  }

  /** The batch must have no pending predicates. Its rows go to the disk from the host, so the CPU gathers them. */
  write(batch: Batch): Block {
    const start = this.#size;
    const arrays = batch
      .vectorsOf(this.columns)
      .map((vector) => onDevice(cpuDevice(), () => scoped(() => this.#writeArray(detached(vector).chunks[0]))));
    counters.bytesSpilled += this.#size - start;
    return { length: batch.length, bytes: this.#size - start, arrays };
  }

  read({ length, arrays }: Block, arena: Arena): Batch {
    const data = arrays.map((array) => scoped(() => arena.keep(chunked(array.type, [this.#readArray(array)]))));
    return Batch.ofData(this.columns, data, length, arena);
  }

  [Symbol.dispose](): void {
    closeSync(this.#descriptor);
  }

  #writeArray({ validity, buffers, children, dictionary, ...rest }: ArrayData): WrittenArray {
    const extentOf = (buffer: DataBuffer): Extent => {
      for (let done = 0; done < buffer.size; ) {
        const bytes = buffer.bytes(done, Math.min(buffer.size - done, MOST_AT_ONCE));
        done += withFolder(() => writeSync(this.#descriptor, bytes, 0, bytes.length, this.#size + done));
      }
      this.#size += buffer.size;
      return [this.#size - buffer.size, buffer.size];
    };
    return {
      ...rest,
      validity: validity && extentOf(validity),
      buffers: buffers.map(extentOf),
      children: children.map((child) => this.#writeArray(child)),
      dictionary: dictionary && this.#writeArray(dictionary),
    };
  }

  #readArray({ validity, buffers, children, dictionary, ...rest }: WrittenArray): ArrayData {
    const bufferOf = ([start, size]: Extent): DataBuffer => {
      const memory = withRoom(() => HostMemory.allocate(size));
      const buffer = DataBuffer.onHost(memory);
      for (let done = 0; done < size; ) {
        const read = memory.fillWith(done, Math.min(size - done, MOST_AT_ONCE), (bytes) =>
          withFolder(() => readSync(this.#descriptor, bytes, 0, bytes.length, start + done)),
        );
        if (read === 0) throw new BroadheadError("io", "A temporary file of the query has been cut short.");
        done += read;
      }
      return buffer;
    };
    return {
      ...rest,
      validity: validity && bufferOf(validity),
      buffers: buffers.map(bufferOf),
      children: children.map((child) => this.#readArray(child)),
      dictionary: dictionary && this.#readArray(dictionary),
    };
  }
}
