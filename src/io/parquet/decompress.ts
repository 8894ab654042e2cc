// Decompresses pages on other threads, while this one decodes earlier pages. The codecs' libraries are called from
// JavaScript, so the threads are Node's workers. They start when they are first needed, and keep no process alive.

import { Worker } from "node:worker_threads";
import { counters } from "../../device/counters.js";
import { cpuDevice } from "../../device/cpu.js";
import { HostMemory } from "../../device/host-memory.js";
import { throwIfInterrupted } from "../../device/interrupt.js";
import { withRoom } from "../../device/pressure.js";
import { BroadheadError, type ErrorKind } from "../../errors.js";
import { type Job, PAGE_NUMBERS, State, StoredPage, type Task } from "./job.js";

/** Kernels load whole words, which may reach this far past the last page. */
export const SPARE_BYTES = 16;
/** Views hold positions in 31 bits. */
export const MOST_BYTES: number = 2 ** 31 - 1 - SPARE_BYTES;
/** A page and its stored form must both fit in the memory of the zstd decoder, which is WebAssembly. */
export const LARGEST_PAGE: number = 2 ** 29;

const TASK_BYTES = 2 ** 18;
/** Pages that are further apart than a long header are read separately. */
const WIDEST_GAP = 1024;
/** A read repays starting one more thread for each this many bytes. */
const BYTES_PER_THREAD = 2 ** 21;
const MOST_THREADS = 32;
const MS_BETWEEN_CHECKS = 50;
const MS_TO_START = 60_000;

const workers = new Set<Worker>();
let turn = 0;

/** Has enough threads running, or starting, for a read of this size. */
export function startThreads(bytes: number): void {
  const wanted = Math.min(cpuDevice().workers, MOST_THREADS, Math.ceil((bytes + 1) / BYTES_PER_THREAD));
  while (workers.size < wanted) {
    const worker = new Worker(new URL("./decompress-worker.js", import.meta.url), { execArgv: [] });
    worker.on("error", () => workers.delete(worker)).unref();
    workers.add(worker);
  }
}

function tasksOf(pages: Float64Array, address: number): Task[] {
  const tasks: { -readonly [Name in keyof Task]: Task[Name] }[] = [];
  for (let i = 0, to = address, end = 0; i < pages.length / PAGE_NUMBERS; i++) {
    const [offset, size] = [pages[i * PAGE_NUMBERS + StoredPage.offset], pages[i * PAGE_NUMBERS + StoredPage.size]];
    const last = tasks.at(-1);
    if (last && last.size + size <= TASK_BYTES && offset >= end && offset - end <= WIDEST_GAP) {
      last.endPage++;
      last.size += size;
    } else tasks.push({ firstPage: i, endPage: i + 1, address: to, size });
    to += size;
    end = offset + pages[i * PAGE_NUMBERS + StoredPage.storedSize];
  }
  return tasks;
}

/** Some pages on their way into memory, end to end. One of `finish` and `cancel` must be called. */
export class Decompression {
  readonly #memory: HostMemory;
  readonly #job: Job;

  /** `pages` has the numbers of `StoredPage`. The descriptor must stay open until this is finished or cancelled. */
  constructor(descriptor: number, pages: Float64Array) {
    const codecs = new Set<number>();
    let [size, storedSize] = [0, 0];
    for (let at = 0; at < pages.length; at += PAGE_NUMBERS) {
      if (Math.max(pages[at + StoredPage.size], pages[at + StoredPage.storedSize]) > LARGEST_PAGE) {
        const page = `the page at byte ${pages[at + StoredPage.offset]}`;
        throw new BroadheadError("unsupported", `${page} claims more than ${LARGEST_PAGE} bytes`);
      }
      codecs.add(pages[at + StoredPage.codec]);
      size += pages[at + StoredPage.size];
      storedSize += pages[at + StoredPage.storedSize];
    }
    if (size > MOST_BYTES) throw new BroadheadError("capacity", `a column's pages take more than ${MOST_BYTES} bytes`);
    startThreads(size);
    this.#memory = withRoom(() => HostMemory.allocate(size + SPARE_BYTES));
    this.#memory.write(size, new Uint8Array(SPARE_BYTES));
    counters.bytesRead += storedSize;

    const shared = new SharedArrayBuffer(1024);
    const [state, fault] = [new Int32Array(shared, 0, 4), new Uint8Array(shared, 16)];
    this.#job = { descriptor, codecs: [...codecs], pages, tasks: tasksOf(pages, this.#memory.address), state, fault };
    const all = [...workers];
    for (let n = Math.min(all.length, this.#job.tasks.length); n > 0; n--)
      all[turn++ % all.length].postMessage(this.#job);
  }

  get size(): number {
    return this.#memory.size;
  }

  /** Waits for the pages, and hands over their memory. If it throws, `cancel` must still be called. */
  finish(): HostMemory {
    const { state, tasks, fault } = this.#job;
    let waited = 0;
    for (let done = Atomics.load(state, State.done); done < tasks.length; done = Atomics.load(state, State.done)) {
      throwIfInterrupted();
      // A thread that fails to start can only say so through the event loop, which is blocked here.
      if (waited > MS_TO_START && Atomics.load(state, State.claimed) === 0) {
        throw new BroadheadError("io", "the threads that decompress pages did not start");
      }
      Atomics.wait(state, State.done, done, MS_BETWEEN_CHECKS);
      waited += MS_BETWEEN_CHECKS;
    }
    if (Atomics.load(state, State.faults) === 0) return this.#memory;
    const [kind, ...words] = Buffer.from(fault.subarray(0, fault.indexOf(0)))
      .toString()
      .split(" ");
    throw new BroadheadError(kind as ErrorKind, words.join(" "));
  }

  /** Withdraws the tasks that no thread has claimed, waits for the others, and frees the memory. */
  cancel(): void {
    const { state, tasks } = this.#job;
    const claimed = Math.min(Atomics.exchange(state, State.claimed, tasks.length), tasks.length);
    for (let done = Atomics.load(state, State.done); done < claimed; done = Atomics.load(state, State.done)) {
      Atomics.wait(state, State.done, done, 1);
    }
    this.#memory.free();
  }
}
