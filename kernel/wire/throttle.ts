// Slows a flood of messages to a pace that a front end can follow. While it lasts, messages are held for a moment, and
// those that a later one makes pointless are never sent: an update that is updated again, or output that is cleared.

import { Allowance, type Outgoing, type Sink } from "./outgoing.js";

/** This many messages pass at once, and after that this many in each second, before any is held. */
const BURST = 500;
const PER_SECOND = 200;
/** A large message counts as one for each this many bytes. */
const MESSAGE_BYTES = 100_000;
const HOLD_MS = 100;
const MOST_HELD = 500;
/** How long the cells' thread is held back for each message of a flood that had to be sent. */
const PAUSE_MS = 0.5;

const CLEARABLE = new Set(["stream", "display_data", "clear_output"]);

function weightOf({ content, envelope }: Outgoing): number {
  const buffers = envelope.buffers?.reduce((bytes, { length }) => bytes + length, 0) ?? 0;
  return Math.max(1, (content.length + buffers) / MESSAGE_BYTES);
}

export class Throttle {
  readonly #allowance = new Allowance(PER_SECOND / BURST);
  #held: Outgoing[] = [];
  #timer?: NodeJS.Timeout;
  #pauseUntil = 0;

  constructor(readonly send: Sink) {}

  /** For how many milliseconds no more messages should be offered. */
  get pause(): number {
    return Math.max(0, this.#pauseUntil - performance.now());
  }

  offer(message: Outgoing): void {
    if (this.#held.length === 0 && this.#allowance.left >= 1 / BURST) {
      this.#pass(message);
      return;
    }
    const { type, replaces } = message.envelope;
    if (replaces) this.#dropReplaced(replaces);
    else if (type === "clear_output") this.#dropCleared(message.parent);
    else if (!CLEARABLE.has(type)) {
      this.release();
      this.#pass(message);
      return;
    }
    this.#held.push(message);
    if (this.#held.length >= MOST_HELD) this.release();
    else this.#timer ??= setTimeout(() => this.release(), HOLD_MS);
  }

  /** Sends what is held. */
  release(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const message of this.#held.splice(0)) this.#pass(message);
  }

  #pass(message: Outgoing): void {
    const weight = weightOf(message);
    if (this.#allowance.left < 1 / BURST) {
      this.#pauseUntil = Math.max(this.#pauseUntil, performance.now()) + weight * PAUSE_MS;
    }
    this.#allowance.spend(weight / BURST);
    this.send(message);
  }

  /** The search stops at any output, because an update of a widget can decide where the output after it goes. */
  #dropReplaced(key: string): void {
    const at = this.#held.findLastIndex(({ envelope }) => envelope.replaces === key || !envelope.replaces);
    if (this.#held[at]?.envelope.replaces) this.#held.splice(at, 1);
  }

  #dropCleared(cleared: string): void {
    const isKept = ({ envelope, parent }: Outgoing): boolean => parent !== cleared || !CLEARABLE.has(envelope.type);
    this.#held.length = this.#held.findLastIndex(isKept) + 1;
  }
}
