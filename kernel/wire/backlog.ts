// How far the cells' thread is ahead of the sockets' thread. It waits when that is too far, so the outbox stays small.

/** The limit, in bytes. */
const MOST = 4 << 20;
/** A message takes far longer to send than its size suggests. At this weight, about 500 fill the outbox. */
const MESSAGE_WEIGHT = 8192;
const TEXT_WEIGHT = 64;
/** Waits are bounded, because the sockets' thread stops taking when the kernel shuts down. */
const LONGEST_WAIT_MS = 500;

export class Backlog {
  constructor(readonly shared: Int32Array = new Int32Array(new SharedArrayBuffer(4))) {}

  /** The cells' thread calls it before it puts this many bytes into the outbox. */
  add(bytes: number, isMessage: boolean): void {
    const waiting = Atomics.load(this.shared, 0);
    if (waiting > MOST) Atomics.wait(this.shared, 0, waiting, LONGEST_WAIT_MS);
    Atomics.add(this.shared, 0, Math.min(bytes, MOST) + (isMessage ? MESSAGE_WEIGHT : TEXT_WEIGHT));
  }

  /** The sockets' thread calls it before it empties the outbox. */
  clear(): void {
    Atomics.store(this.shared, 0, 0);
    Atomics.notify(this.shared, 0);
  }
}
