// Messages on their way from the outbox to the sockets.

import type { Envelope } from "./protocol.js";

export interface Outgoing {
  readonly envelope: Envelope;
  /** The header of the request that caused it, as JSON. */
  readonly parent: string;
  /** As JSON. */
  readonly content: string | Buffer;
}

export type Sink = (message: Outgoing) => void;

export function published(type: string, parent: string, content: object, replaces?: string): Outgoing {
  return { envelope: { channel: "iopub", type, replaces }, parent, content: JSON.stringify(content) };
}

/** An allowance that is full at 1, and that grows back with time. */
export class Allowance {
  #left = 1;
  #at = performance.now();

  constructor(readonly refillPerSecond: number) {}

  get left(): number {
    const now = performance.now();
    this.#left = Math.min(1, this.#left + ((now - this.#at) / 1000) * this.refillPerSecond);
    this.#at = now;
    return this.#left;
  }

  spend(share: number): void {
    this.#left = Math.max(0, this.left - share);
  }
}
