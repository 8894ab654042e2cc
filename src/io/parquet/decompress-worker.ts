// A thread that reads pages, verifies their checksums and decompresses them into the reading thread's memory.

import { readSync } from "node:fs";
import { parentPort } from "node:worker_threads";
import { crc32 } from "node:zlib";
import { addonPart } from "../../device/addon.js";
import { BroadheadError, kindOf, messageOf } from "../../errors.js";
import { DECOMPRESSORS, type Decompressor } from "./codecs.js";
import { damaged } from "./faults.js";
import { type Job, PAGE_NUMBERS, State, StoredPage, type Task } from "./job.js";

const native = addonPart<{ view(address: number, size: number): ArrayBuffer }>("parquet");
const memory = addonPart<{ detach(buffer: ArrayBufferLike): void }>("memory");

/** Smaller buffers may be parts of Node's own pool. */
const SMALLEST_FREED = 2 ** 14;

const decompressors = new Map<number, Decompressor>();
/** Most tasks are read into this, which stays in the core's cache. */
const scratch = Buffer.allocUnsafeSlow(2 ** 21);

function readFully(descriptor: number, into: Buffer, offset: number): Buffer {
  for (let done = 0; done < into.length; ) {
    const count = readSync(descriptor, into, done, into.length - done, offset + done);
    if (count === 0) throw new BroadheadError("io", "the file has become shorter");
    done += count;
  }
  return into;
}

function decompressed(codec: number, stored: Buffer, size: number): Uint8Array | undefined {
  const decompress = decompressors.get(codec) as Decompressor;
  try {
    return decompress(stored, size);
  } catch {
    return undefined;
  }
}

function loadPage(page: Float64Array, stored: Buffer, into: Buffer): void {
  const refuse = (what: string): never => {
    throw damaged(`the page at byte ${page[StoredPage.offset]} ${what}`);
  };
  const [checksum, plainSize] = [page[StoredPage.checksum], page[StoredPage.plainSize]];
  if (checksum >= 0 && checksum !== (stored.length > 0 ? crc32(stored) : 0)) refuse("does not match its checksum");
  stored.copy(into, 0, 0, plainSize);
  // Writers disagree on whether no bytes compress to no bytes.
  const size = into.length - plainSize;
  if (size === 0) return;
  const bytes = decompressed(page[StoredPage.codec], stored.subarray(plainSize), size);
  into.set(bytes?.length === size ? bytes : refuse("does not decompress"), plainSize);
  // Freed now, the library's buffer is still in the cache when the next page gets it.
  if (bytes && bytes.buffer.byteLength === size && size >= SMALLEST_FREED) memory.detach(bytes.buffer);
}

function runTask({ descriptor, pages }: Job, { firstPage, endPage, address, size }: Task): void {
  const pageAt = (i: number): Float64Array => pages.subarray(i * PAGE_NUMBERS, (i + 1) * PAGE_NUMBERS);
  const [base, last] = [pageAt(firstPage)[StoredPage.offset], pageAt(endPage - 1)];
  const storedSize = last[StoredPage.offset] + last[StoredPage.storedSize] - base;
  const room = storedSize <= scratch.length ? scratch.subarray(0, storedSize) : Buffer.allocUnsafeSlow(storedSize);
  const stored = readFully(descriptor, room, base);
  const target = size > 0 ? Buffer.from(native.view(address, size)) : Buffer.alloc(0);
  for (let i = firstPage, to = 0; i < endPage; i++) {
    const page = pageAt(i);
    const from = page[StoredPage.offset] - base;
    const into = target.subarray(to, to + page[StoredPage.size]);
    loadPage(page, stored.subarray(from, from + page[StoredPage.storedSize]), into);
    to += into.length;
  }
}

function report({ state, fault }: Job, error: unknown): void {
  if (Atomics.add(state, State.faults, 1) > 0) return;
  fault.set(Buffer.from(`${kindOf(error) ?? "io"} ${messageOf(error)}`).subarray(0, fault.length - 1));
}

async function runJob(job: Job): Promise<void> {
  const { state, tasks } = job;
  let failure: unknown;
  try {
    for (const codec of job.codecs) {
      if (!decompressors.has(codec)) decompressors.set(codec, await DECOMPRESSORS[codec]());
    }
  } catch (error) {
    failure = new BroadheadError("unsupported", `the library that decompresses it did not load: ${messageOf(error)}`);
  }
  for (let i = Atomics.add(state, State.claimed, 1); i < tasks.length; i = Atomics.add(state, State.claimed, 1)) {
    try {
      if (failure) throw failure;
      if (Atomics.load(state, State.faults) === 0) runTask(job, tasks[i]);
    } catch (error) {
      report(job, error);
    }
    if (Atomics.add(state, State.done, 1) + 1 === tasks.length) Atomics.notify(state, State.done);
  }
}

// Jobs run in the order in which the reading thread will wait for them.
let queue = Promise.resolve();
parentPort?.on("message", (job: Job) => {
  queue = queue.then(() => runJob(job));
});
