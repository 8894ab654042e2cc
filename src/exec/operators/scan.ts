// A source that is read in batches.

import { fromExactValues, fromValues } from "../../arrow/build.js";
import { type ChunkedData, chunked, oneChunk, type TableData } from "../../arrow/data.js";
import { type DataType, isDecimal, isInteger, sameType, types } from "../../arrow/type.js";
import { toValues } from "../../arrow/values.js";
import { resized } from "../../functions/numbers/cast/decimals.js";
import { isLighterForm, type ScanHint, type SourceBatches } from "../../io/source.js";
import type { FilterNode, KeyFilter, ScanNode } from "../../plan/node.js";
import { columnsIn } from "../../plan/term.js";
import { traitsOf } from "../../plan/traits.js";
import { converted } from "../../primitives/rows/basic-ops.js";
import { apply, type RowExpr } from "../../primitives/rows/row-expr.js";
import { Arena } from "../arena.js";
import { Batch } from "../batch.js";
import type { Context } from "../context.js";
import { bytesOf } from "../detach.js";
import { awaited, type Demand, type Flow, TURN, type Work } from "../flow.js";
import { Derived, Gathered, Stored, type Vector } from "../vector.js";
import { FIRST_BATCH_ROWS, fewestRowsFor } from "./table.js";

/** A source that can choose gives batches of so many times the fewest rows that suit the device. */
const BATCH_FACTOR = { cpu: 8, gpu: 32 };
/** On a GPU that has its memory to itself, a batch may take so many times an operator's budget. */
const GPU_BATCH_BUDGETS = 3;
/** Preparing a batch's kernels takes one thread some milliseconds, however few cores then share its rows. */
const FEWEST_BATCH_ROWS = 2 ** 23;
/** On the CPU, wide rows come in shorter batches, whose memory is reused. Fresh pages would cost more than batches do. */
const BATCH_BYTES_PER_ROW = 16;
/** About the memory that a row of one column takes while it is decoded and worked on. */
const BYTES_PER_VALUE = 32;

/** The bounds of each build side's keys, for the source to skip by. */
function hintsOf({ columns, positions }: ScanNode, context: Context, keyFilters: readonly KeyFilter[]): ScanHint[] {
  return keyFilters.flatMap(({ id, column: key }) => {
    const bounds = context.keySets.get(id)?.set.bounds;
    const { type } = key.field;
    if (!bounds || !isInteger(type)) return [];
    const ends = [
      ["greater_equal", bounds.lowest],
      ["less_equal", bounds.lowest + bounds.places - 1n],
    ] as const;
    return ends.flatMap(([test, value]) => {
      const values = fromExactValues([value], type);
      return values ? { column: positions[columns.indexOf(key)], test, values } : [];
    });
  });
}

/** The partitions whose values pass the filter's conditions on them. Undefined if it has no such condition. */
function wantedPartitions(node: ScanNode, context: Context, filter: FilterNode): number[] | undefined {
  const { partitions } = node.source;
  if (!partitions) return undefined;
  using arena = new Arena();
  const vectors = node.columns.flatMap((column, i) => {
    const values = partitions.values[node.positions[i]];
    return values && sameType(values.type, column.field.type) ? [[column, new Stored(values, arena)] as const] : [];
  });
  let batch = Batch.of(vectors, partitions.count, arena);
  const known = batch.vectors;
  const where = (condition: Vector): void => {
    batch = context.kept(filter, batch.where(condition));
  };
  for (const term of filter.predicates) {
    const columns = columnsIn([term]);
    if (traitsOf(term).isSafe && columns.length > 0 && columns.every((column) => known.has(column)))
      where(batch.derive(term));
  }
  for (const { id, column } of filter.keyFilters) {
    const set = context.keySets.get(id)?.set;
    if (set && known.has(column))
      where(batch.apply({ type: types.bool, size: 4, build: ([key]) => set.has(key) }, [batch.vector(column)]));
  }
  if (batch.length === partitions.count) return undefined;
  return context.step(filter, batch, [batch.origin], () => toValues(batch.origin.data()).map(Number));
}

/** A dictionary-encoded column is read through its codes, and one in a lighter form is converted as it is read. */
function vectorOf(data: ChunkedData, type: DataType, arena: Arena): Vector {
  const [first] = data.chunks;
  if (isLighterForm(data.type, type)) {
    const build = ([value]: readonly RowExpr[]): RowExpr =>
      isDecimal(type) ? resized(value, type) : apply({ name: "op_identity", shader: "core/basic" }, [value], type);
    return new Derived({ type, size: 1, build }, [new Stored(data, arena)], data.length, arena);
  }
  if (data.type.id !== "dictionary" || !sameType(data.type.value, type) || !first?.dictionary)
    return new Stored(data, arena);
  const codes = new Stored(oneChunk({ ...first, type: data.type.index, dictionary: undefined }), arena);
  const rows = new Derived(
    { type: types.uint32, size: 1, build: ([code]) => converted(code, types.uint32) },
    [codes],
    data.length,
    arena,
  );
  return new Gathered(new Stored(oneChunk(first.dictionary), arena), rows, arena);
}

class Reading implements Disposable {
  readonly #iterator: Iterator<TableData> | AsyncIterator<TableData>;
  readonly #isAsync: boolean;

  constructor(
    batches: SourceBatches,
    private readonly context: Context,
  ) {
    this.#isAsync = Symbol.asyncIterator in batches;
    this.#iterator = Symbol.asyncIterator in batches ? batches[Symbol.asyncIterator]() : batches[Symbol.iterator]();
  }

  *next(): Work<TableData | undefined> {
    yield TURN;
    const step = this.#iterator.next();
    const { done, value } = this.#isAsync
      ? yield* awaited(step as Promise<IteratorResult<TableData>>)
      : (step as IteratorResult<TableData>);
    return done ? undefined : value;
  }

  [Symbol.dispose](): void {
    this.context.closing.push(Promise.resolve(this.#iterator.return?.()));
  }
}

/** `filter` is the node above, whose conditions let the source skip rows. It must still be applied. */
export function* scan(node: ScanNode, context: Context, { reads }: Demand, filter?: FilterNode): Flow {
  const { source, columns, positions } = node;
  const { device } = context.routeFor([], source.rows ?? 0);
  const fewest = fewestRowsFor(device);
  const readsAll = reads === "all" || reads === "whole";
  const fitting = Math.ceil(
    (context.batchBudget * (device.unified ? 1 : GPU_BATCH_BUDGETS)) / (BYTES_PER_VALUE * Math.max(columns.length, 1)),
  );
  const batchRows = Math.min(
    readsAll ? Math.max(fewest * BATCH_FACTOR[device.form], FEWEST_BATCH_ROWS) : FIRST_BATCH_ROWS,
    fitting,
  );
  const hints = [...node.hints, ...hintsOf(node, context, filter?.keyFilters ?? [])];
  const partitions = filter && wantedPartitions(node, context, filter);
  const batchBytes = device.form === "cpu" && readsAll ? batchRows * BATCH_BYTES_PER_ROW : undefined;
  const request = { columns: positions, hints, batchRows, batchBytes, partitions, mayStopEarly: reads === "first" };
  using reading = new Reading(source.read(request), context);

  const isPlain = (batch: TableData): boolean =>
    batch.columns.every(({ type }, i) => sameType(type, columns[i].field.type));
  let start = 0;
  for (let isOver = false; !isOver; ) {
    using arena = new Arena();
    // Small batches are listed together, as chunks, since each batch costs some launches whatever its size.
    const parts: TableData[] = [];
    let [rows, bytes] = [0, 0];
    const vectorsOf = (data: readonly ChunkedData[], length: number): Batch =>
      Batch.of(
        columns.map((column, i) => [column, vectorOf(data[i], column.field.type, arena)]),
        length,
        arena,
        start,
      );
    let alone: TableData | undefined;
    while (
      !alone &&
      (rows === 0 || (readsAll && rows < Math.min(fewest, batchRows) / 2 && bytes < context.batchBudget / 8))
    ) {
      const part = yield* reading.next();
      isOver = !part;
      if (!part) break;
      arena.keep(part.columns);
      context.noteRows(part.length);
      if (!isPlain(part)) alone = part;
      else if (part.length > 0) parts.push(part);
      rows += alone ? 0 : part.length;
      bytes += bytesOf(part.columns);
    }
    if (rows > 0 || (isOver && start === 0)) {
      const merged = ({ field: { type } }: (typeof columns)[number], i: number): ChunkedData =>
        parts.length === 1
          ? parts[0].columns[i]
          : chunked(type, rows > 0 ? parts.flatMap((part) => part.columns[i].chunks) : [fromValues([], type)]);
      yield vectorsOf(columns.map(merged), rows);
      start += rows;
    }
    if (alone) {
      yield vectorsOf(alone.columns, alone.length);
      start += alone.length;
    }
  }
}
