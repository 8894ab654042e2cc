type Part = string | number | boolean | undefined;

/**
 * A sequence of parts, of which there is only ever one. Following it from `EMPTY` costs a comparison for each part,
 * where building and hashing a string would cost as much as a small kernel. Keys are never freed.
 */
export class Key {
  static readonly EMPTY: Key = new Key();

  // Most keys have one continuation.
  #firstPart: Part;
  #first?: Key;
  #others?: Map<Part, Key>;

  and(part: Part): Key {
    if (!this.#first) {
      this.#firstPart = part;
      this.#first = new Key();
    }
    if (this.#firstPart === part) return this.#first;
    this.#others ??= new Map();
    let next = this.#others.get(part);
    if (!next) {
      next = new Key();
      this.#others.set(part, next);
    }
    return next;
  }

  /** The list's length, and then its parts. */
  andAll(parts: readonly Part[]): Key {
    let key = this.and(parts.length);
    for (const part of parts) key = key.and(part);
    return key;
  }
}
