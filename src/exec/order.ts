// Puts the rows of one batch in order.

import { oneChunk, sliceArray } from "../arrow/data.js";
import type { OrderKey, PlanNode } from "../plan/node.js";
import { FEW_ROWS } from "../primitives/grid.js";
import { hasTies, sortRows } from "../primitives/sort/sort.js";
import type { SortKey } from "../primitives/sort/sort-keys.js";
import { candidateRows, firstRows } from "../primitives/sort/top-k.js";
import type { Batch } from "./batch.js";
import type { Context } from "./context.js";
import { Ascending, Reader, Stored } from "./vector.js";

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

/** Drops rows that the first key alone keeps out of the first `limit`, so that no other column is computed for them. */
export function narrowed(
  context: Context,
  node: PlanNode,
  batch: Batch,
  keys: readonly OrderKey[],
  limit?: number,
): Batch {
  if (limit === undefined || keys.length === 0 || batch.length <= FEW_ROWS) return batch;
  const rows = context.step(node, batch, [batch.vector(keys[0].column)], () => {
    const found = candidateRows(sortKeysOf(batch, [keys[0]], new Reader())[0], batch.length, limit);
    return found && new Ascending(oneChunk(batch.arena.keep(found)), batch.arena);
  });
  return rows ? batch.picked(rows) : batch;
}

/** What `inOrder` gives, unless rows with equal keys would make that depend on the batch's own order. */
export function inOrderUnlessTied(
  context: Context,
  node: PlanNode,
  given: Batch,
  keys: readonly OrderKey[],
  limit?: number,
): Batch | undefined {
  // The row after the last one shows whether another could have taken its place.
  const checked = Math.min(given.length, (limit ?? given.length) + 1);
  let batch = narrowed(context, node, given, keys, checked);
  if (batch.length > Math.max(checked, FEW_ROWS)) batch = batch.picked(orderOf(context, node, batch, keys, checked));
  const rows = context.step(node, batch, batch.vectorsOf(keys.map(({ column }) => column)), () => {
    const sorted = sortRows(sortKeysOf(batch, keys, new Reader()), batch.length);
    if (hasTies(sorted, checked)) return undefined;
    return Stored.of(sliceArray(sorted.rows, 0, Math.min(checked, limit ?? checked)), batch.arena);
  });
  return rows && batch.picked(rows);
}

/** The batch's rows in stable order, or only the first `limit`. It must have no pending predicates. */
export function inOrder(
  context: Context,
  node: PlanNode,
  given: Batch,
  keys: readonly OrderKey[],
  limit?: number,
): Batch {
  const batch = narrowed(context, node, given, keys, limit);
  // For a few rows, computing the keys costs more than sorting by them does.
  const leading = node.kind === "sort" && node.tieKeys && batch.length <= FEW_ROWS && keys.slice(0, -node.tieKeys);
  const sorted = leading && inOrderUnlessTied(context, node, batch, leading, limit);
  return sorted || batch.picked(orderOf(context, node, batch, keys, limit));
}
