// Fits the process to a notebook: its streams lead to cells, and nothing that a cell does ends it.

import { Console } from "node:console";
import { Writable } from "node:stream";
import { describeError } from "./cells/stack.js";
import { Interrupted, isInterrupting } from "./interrupt.js";
import { currentOrigin } from "./origin.js";
import { STREAMS, type StreamName } from "./wire/outbox.js";

/** The true `process.exit`. */
export const exit: typeof process.exit = process.exit.bind(process);

type Done = (error?: Error | null) => void;

class CellStream extends Writable {
  readonly #name: StreamName;
  readonly fd: number;

  constructor(name: StreamName) {
    super();
    this.#name = name;
    this.fd = STREAMS[name];
  }

  // Not `_write`: a Writable that is terminated in the middle of a write would hold back all later ones.
  override write(chunk: string | Uint8Array, encoding?: BufferEncoding | Done, done?: Done): boolean {
    if (typeof chunk !== "string" && !(chunk instanceof Uint8Array)) return super.write(chunk);
    const recoded = typeof chunk === "string" && typeof encoding === "string" ? Buffer.from(chunk, encoding) : chunk;
    currentOrigin()?.write(this.#name, recoded);
    const callback = typeof encoding === "function" ? encoding : done;
    if (callback) process.nextTick(callback, null);
    return true;
  }

  override _write(chunk: Uint8Array, _: BufferEncoding, done: Done): void {
    this.write(chunk, done);
  }
}

class ProcessExit extends Error {
  override readonly name: string = "ProcessExit";
}

export function reportUncaught(heading: string, thrown: unknown): void {
  // What is left of an interrupted cell ends this way, and the cell has said so already.
  if (thrown instanceof Interrupted || isInterrupting()) return;
  currentOrigin()?.write("stderr", `${heading}: ${describeError(thrown).traceback.join("\n")}\n`);
}

export function installGuards(): void {
  for (const name of ["stdout", "stderr"] as const) {
    Object.defineProperty(process, name, { value: new CellStream(name), configurable: true });
  }
  // Node's own console queues a callback for each line, to hear of errors. A loop that never yields would fill the heap.
  Object.assign(console, new Console({ stdout: process.stdout, stderr: process.stderr, ignoreErrors: false }));
  process.exit = (code) => {
    throw new ProcessExit(`process.exit(${code ?? ""}) stopped this code. The kernel is still running.`);
  };
  process.on("uncaughtException", (error) => reportUncaught("Uncaught exception", error));
  process.on("unhandledRejection", (reason) => reportUncaught("Unhandled rejection", reason));
  // Interrupts come as messages. The signal is meant for child processes.
  process.on("SIGINT", () => {});
}
