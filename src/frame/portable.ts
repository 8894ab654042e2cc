// Sends a step of a query, and its result, to another thread of this process. Buffers are shared, not copied.

import { types } from "../arrow/type.js";
import { DataBuffer } from "../device/buffer.js";
import { cpuDevice } from "../device/cpu.js";
import { HostMemory } from "../device/host-memory.js";
import { declarations } from "../functions/index.js";

const makers = new Map<string, (plan: never) => object>();
const origins = new WeakMap<object, { readonly maker: string; readonly plan: unknown }>();

/** Wraps a maker of closures, so that another thread can make the same one from the same plan. */
export function portable<Plan, Made extends object>(maker: string, make: (plan: Plan) => Made): (plan: Plan) => Made {
  const remembering = (plan: Plan): Made => {
    const made = make(plan);
    origins.set(made, { maker, plan });
    return made;
  };
  makers.set(maker, remembering);
  return remembering;
}

type Reference =
  | { readonly known: number }
  | { readonly maker: string; readonly plan: unknown }
  | { readonly loan: number; readonly size: number }
  | { readonly bytes: Uint8Array };

export interface Parcel {
  readonly value: unknown;
  /** What some objects in `value` stand for. */
  readonly references: Map<object, Reference>;
  /** The objects in `value`, in the order of the list that `pack` and `unpack` give. */
  readonly objects: readonly unknown[];
}

/** What every thread has its own of, in one order. */
export const commonObjects = (): unknown[] => [cpuDevice(), ...Object.values(types), ...declarations.values()];

/** Copies arrays and records, and keeps shared parts shared. `done` gains each object's copy. */
function copied(value: unknown, done: Map<unknown, unknown>, replace: (item: object) => unknown): unknown {
  if (Object(value) !== value) return value;
  if (!done.has(value)) {
    const copy = (item: unknown): unknown => copied(item, done, replace);
    const parts = (): unknown =>
      Array.isArray(value)
        ? value.map(copy)
        : Object.fromEntries(Object.entries(value as object).map(([name, item]) => [name, copy(item)]));
    done.set(value, replace(value as object) ?? parts());
  }
  return done.get(value);
}

/**
 * The parcel, and the objects in it. The receiver has the `known` ones already. There is no parcel if the value holds
 * what cannot travel: a closure, or data that only a GPU has. JavaScript's own memory is shared only by a sender that
 * `outlives` the receiver.
 */
export function pack(value: unknown, known: readonly unknown[], outlives: boolean): [Parcel, unknown[]] | undefined {
  const places = new Map(known.map((item, place) => [item, place]));
  const references = new Map<object, Reference>();
  const buffers = new Map<object, DataBuffer>();
  const done = new Map<unknown, unknown>();
  let travels = true;
  const replace = (item: object): unknown => {
    const standIn = {};
    const [place, origin] = [places.get(item), origins.get(item)];
    if (place !== undefined) references.set(standIn, { known: place });
    else if (origin) references.set(standIn, { ...origin, plan: copied(origin.plan, done, replace) });
    else if (item instanceof DataBuffer && item.isOnHost) buffers.set(standIn, item);
    else if (item instanceof Date || ArrayBuffer.isView(item)) return item;
    else if (Array.isArray(item) || item.constructor?.name === "Object") return undefined;
    else travels = false;
    return standIn;
  };
  const copy = copied(value, done, replace);
  if (!travels) return undefined;
  for (const [standIn, buffer] of buffers) {
    const byValue = buffer.isInJavaScript && !outlives;
    references.set(standIn, byValue ? { bytes: buffer.bytes() } : { loan: buffer.host().lend(), size: buffer.size });
  }
  return [{ value: copy, references, objects: [...done.values()] }, [...done.keys()]];
}

/** The value, and the objects in it. A parcel must be unpacked exactly once, since it holds shares in its buffers. */
export function unpack<T>({ value, references, objects }: Parcel, known: readonly unknown[]): [T, unknown[]] {
  const done = new Map<unknown, unknown>();
  const replace = (item: object): unknown => {
    const reference = references.get(item);
    if (!reference) return item instanceof Date || ArrayBuffer.isView(item) ? item : undefined;
    if ("known" in reference) return known[reference.known];
    if ("maker" in reference) return makers.get(reference.maker)?.(copied(reference.plan, done, replace) as never);
    if ("bytes" in reference) return DataBuffer.of(reference.bytes);
    return DataBuffer.onHost(HostMemory.borrowed(reference.loan, reference.size));
  };
  return [copied(value, done, replace) as T, objects.map((item) => done.get(item))];
}
