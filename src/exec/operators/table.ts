// A table in memory as a source. Its batches are slices of its chunks, so nothing is copied that no kernel reads.

import { type ChunkedData, chunked, oneChunk, sliceArray, sliceChunked } from "../../arrow/data.js";
import { ROWS_PER_TASK } from "../../device/block-pass.js";
import type { Device } from "../../device/device.js";
import type { Plan, PlanNode, TableNode } from "../../plan/node.js";
import { nodesOf } from "../../plan/walk.js";
import { readyIfKnown } from "../../primitives/columns/ready.js";
import { isOnHost, isTooLargeFor } from "../../primitives/routing/router.js";
import { Arena } from "../arena.js";
import { Batch } from "../batch.js";
import type { Context } from "../context.js";
import { bytesOf } from "../detach.js";
import { type Demand, type Flow, TURN } from "../flow.js";
import { Stored } from "../vector.js";

/** Where a query may stop early, its batches start at this size and then grow. */
export const FIRST_BATCH_ROWS = 2 ** 16;
/** With a join or an aggregate, preparing a batch's kernels takes longer than copying a short chunk does. Polars makes such. */
const FOR_MANY_KERNELS = { short: 2 ** 19, merged: 2 ** 21 };
/** Each batch of a grouping may hold most of the groups, and merging those takes longer than copying far longer chunks does. */
const FOR_GROUPING = { short: 2 ** 22, merged: 2 ** 24 };
/** How much of an operator's budget each row of a batch counts for, in bytes. The rows themselves are there already. */
const SCRATCH_BYTES = 8;

/** Enough rows to keep every worker of the device busy for longer than a launch takes. */
export const fewestRowsFor = (device: Device): number =>
  device.form === "gpu" ? 2 ** 22 : device.workers * ROWS_PER_TASK;

/** The rows at which some column's chunk ends, ascending. */
function chunkEnds(data: readonly ChunkedData[], length: number): number[] {
  const ends = new Set([length]);
  for (const { chunks } of data) {
    let end = 0;
    for (const chunk of chunks) {
      end += chunk.length;
      ends.add(end);
    }
  }
  return [...ends].filter((end) => end > 0 || length === 0).sort((a, b) => a - b);
}

/** How long batches should be, in rows. */
interface Lengths {
  /** Chunks below this are merged with their neighbours, until the batch has `merged` rows. */
  readonly short: number;
  readonly merged: number;
  readonly most: number;
  /** The most in the first batch. Each later one may have four times as many. */
  readonly first: number;
}

function mergingFor(plan: Plan): Pick<Lengths, "short" | "merged"> {
  const nodes = nodesOf(plan);
  const groups = (node: PlanNode): boolean =>
    (node.kind === "aggregate" || node.kind === "distinct" || node.kind === "groupHead") && node.keys.length > 0;
  // A join mostly leaves few rows to group.
  if (nodes.some(({ kind }) => kind === "join")) return FOR_MANY_KERNELS;
  if (nodes.some(groups)) return FOR_GROUPING;
  return nodes.some(({ kind }) => kind === "aggregate") ? FOR_MANY_KERNELS : { short: 0, merged: 0 };
}

/** Where the batches end. */
function* batchEnds(ends: readonly number[], { short, merged, most, first }: Lengths): Generator<number> {
  let [start, size] = [0, Math.min(first, most)];
  for (const [i, end] of ends.entries()) {
    for (; end - start > size; size = Math.min(size * 4, most)) {
      start += size;
      yield start;
    }
    // Both chunks must be short, since merging copies both.
    const areShort = end - Math.max(start, ends[i - 1] ?? 0) < short && ends[i + 1] - end < short;
    if (areShort && end - start < merged) continue;
    start = end;
    yield end;
  }
}

/** A slice as two chunks. Concatenating them uploads just their rows, where reading the slice would upload its whole buffers. */
function inHalves(data: ChunkedData): ChunkedData {
  if (data.chunks.length !== 1 || data.length < 2) return data;
  const [[chunk], half] = [data.chunks, Math.floor(data.length / 2)];
  return chunked(data.type, [sliceArray(chunk, 0, half), sliceArray(chunk, half, data.length - half)]);
}

export function* table(node: TableNode, context: Context, { reads }: Demand): Flow {
  const { length, columns } = node;
  const { device } = context.routeFor(node.data, length);
  const onGpu = device.form === "gpu";
  // Columns that are too large for a GPU which must be used pass through it in batches, and do not stay resident.
  const passesThrough = isTooLargeFor(device, () => bytesOf(node.data)) && node.data.every(isOnHost);
  // A copy that a column's own functions have concatenated is read in place of its chunks.
  const data = node.data.map((column) =>
    onGpu || reads === "each" || column.chunks.length === 1 ? column : oneOrOwn(column),
  );

  const most = Math.ceil(
    context.batchBudget / (passesThrough ? 4 * SCRATCH_BYTES + bytesOf(data) / length : SCRATCH_BYTES),
  );
  let ends: Iterable<number>;
  if (reads === "each") ends = chunkEnds(data, length);
  else if (onGpu && !passesThrough) ends = [length];
  else if (
    reads === "whole" &&
    !passesThrough &&
    bytesOf(data.filter(({ chunks }) => chunks.length > 1)) <= 4 * context.batchBudget
  )
    ends = [length];
  else {
    const fewest = Math.min(fewestRowsFor(device), most);
    const fitting = (context.batchBudget * length) / Math.max(bytesOf(data), 1);
    const wanted = mergingFor(context.plan);
    const [short, merged] = [wanted.short, wanted.merged].map((rows) => Math.max(Math.min(rows, fitting), fewest));
    ends = batchEnds(chunkEnds(data, length), {
      short,
      merged,
      most,
      first: reads === "first" ? FIRST_BATCH_ROWS : most,
    });
  }

  let start = 0;
  for (const end of ends) {
    yield TURN;
    using arena = new Arena();
    const rows = end - start;
    const vectorOf = (whole: ChunkedData): Stored => {
      const own = sliceChunked(whole, start, rows);
      return new Stored(passesThrough ? inHalves(own) : own, arena, own === whole && !passesThrough);
    };
    yield Batch.of(
      columns.map((column, i) => [column, vectorOf(data[i])]),
      rows,
      arena,
      start,
    );
    context.noteRows(rows);
    start = end;
  }
}

function oneOrOwn(column: ChunkedData): ChunkedData {
  const whole = readyIfKnown(column);
  return whole && whole.type === column.type && isOnHost(oneChunk(whole)) ? oneChunk(whole) : column;
}
