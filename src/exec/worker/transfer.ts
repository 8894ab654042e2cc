// Sends a plan, or its result, to another thread of this process. Buffers are shared, not copied.

import { types } from "../../arrow/type.js";
import { DataBuffer } from "../../device/buffer.js";
import { HostMemory } from "../../device/host-memory.js";
import { copied } from "../../plan/copy.js";

type Reference =
  | { readonly type: keyof typeof types }
  | { readonly loan: number; readonly size: number }
  | { readonly bytes: Uint8Array };

/** A value that `postMessage` can carry. */
export interface Transfer {
  readonly value: unknown;
  /** What some objects in `value` stand for. */
  readonly references: Map<object, Reference>;
}

/** Its buffers must all be on the host. JavaScript's own memory is shared only by a sender that `outlives` the receiver. */
export function forTransfer(value: unknown, outlives: boolean): Transfer {
  const references = new Map<object, Reference>();
  const referenceTo = (item: object): Reference | undefined => {
    if (item instanceof DataBuffer)
      return item.isInJavaScript && !outlives
        ? { bytes: item.bytes().slice() }
        : { loan: item.host().lend(), size: item.size };
    const id = (item as { id?: keyof typeof types }).id;
    return id && types[id] === item ? { type: id } : undefined;
  };
  const copy = copied(value, (item) => {
    const [reference, standIn] = [referenceTo(item), {}];
    return reference && references.set(standIn, reference) && standIn;
  });
  return { value: copy, references };
}

/** A transfer must be received exactly once, since it holds shares in its buffers. */
export function received<T>({ value, references }: Transfer): T {
  return copied(value, (item) => {
    const reference = references.get(item);
    if (!reference) return undefined;
    if ("type" in reference) return types[reference.type];
    return "bytes" in reference
      ? DataBuffer.of(reference.bytes)
      : DataBuffer.onHost(HostMemory.borrowed(reference.loan, reference.size));
  }) as T;
}
