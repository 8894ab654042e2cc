// What a small call would otherwise make anew each time, at more than the cost of its kernel.

const POOL_BYTES = 16384;
const MOST_SPARE_HANDLES = 256;

let pool = new ArrayBuffer(POOL_BYTES);
let used = 0;

/** Room to read a few bytes into. It may share its ArrayBuffer with others. */
export function roomFor(length: number): Uint8Array {
  if (length > POOL_BYTES / 16) return new Uint8Array(length);
  if (used + length > POOL_BYTES) [pool, used] = [new ArrayBuffer(POOL_BYTES), 0];
  const bytes = new Uint8Array(pool, used, length);
  used += (length + 7) & ~7;
  return bytes;
}

/** The addon's handles on memory, which are used again once they have been emptied. */
export class SpareHandles<Handle> {
  readonly #spare: Handle[] = [];

  constructor(private readonly makeEmpty: () => Handle) {}

  take(): Handle {
    return this.#spare.pop() ?? this.makeEmpty();
  }

  give(emptied: Handle): void {
    if (this.#spare.length < MOST_SPARE_HANDLES) this.#spare.push(emptied);
  }
}
