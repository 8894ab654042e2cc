// Which request the running code works for. Timers and promises inherit it, so their output finds its cell.

import { AsyncLocalStorage } from "node:async_hooks";
import { inspect } from "node:util";
import { publish, write } from "./wire/link.js";
import { NOBODY, outbox, type StreamName } from "./wire/outbox.js";
import type { Json, Request } from "./wire/protocol.js";

const storage = new AsyncLocalStorage<Origin | undefined>();
let latest: Origin | undefined;

export class Origin {
  /** Once set, code that this request started stops at its next `await`. */
  interrupted = false;
  readonly silent: boolean;
  readonly #stopping = new AbortController();
  /** Undefined once the cell has finished. */
  #unfinished?: Promise<void>[] = [];

  constructor(readonly request: Request) {
    this.silent = request.content.silent === true;
  }

  /** Aborts the queries that the kernel runs for this request, when it is stopped. */
  get signal(): AbortSignal {
    return this.#stopping.signal;
  }

  stop(): void {
    this.interrupted = true;
    this.#stopping.abort();
  }

  /** Makes the cell wait for an output that is still being computed, and fail if that does. */
  finishAfter(work?: Promise<void>): void {
    if (!work || !this.#unfinished) return;
    this.#unfinished.push(work);
    work.catch(() => {});
  }

  async finish(): Promise<void> {
    try {
      for (const work of this.#unfinished ?? []) await work;
    } finally {
      this.#unfinished = undefined;
    }
  }

  run<T>(work: () => T): T {
    return storage.run(this, work);
  }

  write(stream: StreamName, data: string | Uint8Array): void {
    if (!this.silent) write(this.request, stream, data);
  }

  output(type: string, content: Json): void {
    if (!this.silent) publish(this.request, type, content);
  }

  /** Takes the output whose cause cannot be known, such as a child process's. */
  comeForward(): void {
    outbox.setForeground(this.silent ? NOBODY : this.request.header);
    if (!this.silent) latest = this;
  }

  stepBack(): void {
    if (this.silent) outbox.setForeground(latest?.request.header ?? "{}");
  }

  /** Node 20 keeps the store on every promise and timer, where it would show in full. */
  [inspect.custom](): string {
    return "[Cell]";
  }
}

/** The request that started the running code, if that is known. */
export function knownOrigin(): Origin | undefined {
  return storage.getStore();
}

/** Starts something that will serve many cells, so that its events do not count as this one's. */
export function withoutOrigin<T>(work: () => T): T {
  return storage.run(undefined, work);
}

export function currentOrigin(): Origin | undefined {
  return storage.getStore() ?? latest;
}
