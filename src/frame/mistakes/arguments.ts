// JavaScript ignores surplus arguments, and gives undefined for a member of a promise. The public calls do neither.

import { BroadheadError, checkNoMore } from "../../errors.js";

/** `checkNoMore` for a function of one argument that may be given to `map`, which adds an index and the array. */
export function checkOnlyIndex(caller: string, extra: readonly unknown[]): void {
  if (!Number.isInteger(extra[0])) checkNoMore(caller, extra);
}

type Method = (this: unknown, ...given: unknown[]) => unknown;

/** Replaces each of these methods by `wrap` of it. */
export function wrapMethods(
  prototype: object,
  names: readonly string[],
  wrap: (own: Method, name: string) => Method,
): void {
  for (const name of names) {
    const own: Method = Reflect.get(prototype, name);
    const value = Object.defineProperties(wrap(own, name), { name: { value: name }, length: { value: own.length } });
    Object.defineProperty(prototype, name, { value, writable: true, configurable: true });
  }
}

const unawaited: object = Object.create(Promise.prototype);

/** Makes these members an error on the promises that `toAwait` has marked. */
export function refuseOnPromises(names: readonly string[]): void {
  for (const name of new Set(names.filter((name) => !(name in unawaited)))) {
    const get = (): never => {
      throw new BroadheadError("type", `This is a promise, which has no ${name}. Put \`await\` before what made it.`);
    };
    Object.defineProperty(unawaited, name, { get });
  }
}

/** The same promise of a Table or a Stream, which says so if it is used in place of one. */
export function toAwait<T>(promise: Promise<T>): Promise<T> {
  return Object.setPrototypeOf(promise, unawaited);
}
