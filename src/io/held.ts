import { buffersIn, type DataBuffer } from "../device/buffer.js";

/** Retains the buffers of what it is given, until it is disposed of. */
export class Held implements Disposable {
  readonly #buffers: DataBuffer[] = [];

  add<T>(value: T): T {
    for (const buffer of buffersIn(value)) this.#buffers.push(buffer.retain());
    return value;
  }

  [Symbol.dispose](): void {
    for (const buffer of this.#buffers.splice(0)) buffer.release();
  }
}
