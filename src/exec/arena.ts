import { buffersIn, type DataBuffer } from "../device/buffer.js";

/**
 * Buffers that are freed together. An operation frees what it made when it ends, so whatever a query needs for longer is
 * kept in an arena, which lasts until its maker and every arena that holds it have let go.
 */
export class Arena {
  readonly #buffers: DataBuffer[] = [];
  readonly #held: Arena[] = [];
  #users = 1;

  /** Retains every buffer that the value reaches. */
  keep<T>(value: T): T {
    for (const buffer of buffersIn(value)) this.#buffers.push(buffer.retain());
    return value;
  }

  /** Makes the other arena last as long as this one. */
  hold(other: Arena): this {
    if (other === this) return this;
    other.#users++;
    this.#held.push(other);
    return this;
  }

  [Symbol.dispose](): void {
    if (--this.#users > 0) return;
    for (const buffer of this.#buffers.splice(0)) buffer.release();
    for (const other of this.#held.splice(0)) other[Symbol.dispose]();
  }
}
