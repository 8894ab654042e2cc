import type { OrderKey, PlanNode } from "../plan/node.js";
import { firstRows } from "../primitives/sort/radix-select.js";
import { sortRows } from "../primitives/sort/sort.js";
import type { SortKey } from "../primitives/sort/sort-keys.js";
import type { Batch } from "./batch.js";
import type { Context } from "./context.js";
import { Reader, Stored } from "./vector.js";

export function sortKeysOf(batch: Batch, keys: readonly OrderKey[], reader: Reader): SortKey[] {
  return keys.map(({ column, ...direction }) => ({ value: reader.read(batch.vector(column)), ...direction }));
}

/** The numbers of a batch's rows in stable order, or of only the first `limit`. It must have no pending predicates. */
export function orderOf(
  context: Context,
  node: PlanNode,
  batch: Batch,
  keys: readonly OrderKey[],
  limit?: number,
): Stored {
  const { length, arena } = batch;
  return context.step(node, batch, batch.vectorsOf(keys.map(({ column }) => column)), () => {
    const bound = sortKeysOf(batch, keys, new Reader());
    return Stored.of(limit === undefined ? sortRows(bound, length).rows : firstRows(bound, length, limit), arena);
  });
}
