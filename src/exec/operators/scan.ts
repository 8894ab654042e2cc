// A source that is read in batches.

import { fromExactValues, fromValues } from "../../arrow/build.js";
import { type ArrayData, type ChunkedData, chunked, oneChunk } from "../../arrow/data.js";
import { type DataType, isDecimal, isInteger, sameType, types } from "../../arrow/type.js";
import { toValues } from "../../arrow/values.js";
import { resized } from "../../functions/numbers/cast/decimals.js";
import {
  isDecoded,
  isLighterForm,
  type ScanBatch,
  type ScanHint,
  type SourceBatches,
  type UndecodedColumn,
} from "../../io/source.js";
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
import { Derived, type Formula, Gathered, Stored, Undecoded, type Vector } from "../vector.js";
import { requestFor } from "./scan-request.js";
import { fewestRowsFor } from "./table.js";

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

function throughCodes(dictionary: ArrayData, codes: Vector, arena: Arena): Vector {
  const formula: Formula = { type: types.uint32, size: 1, build: ([code]) => converted(code, types.uint32) };
  return new Gathered(
    new Stored(oneChunk(dictionary), arena),
    new Derived(formula, [codes], codes.length, arena),
    arena,
  );
}

/** A dictionary-encoded column is read through its codes, and one in a lighter form is converted as it is read. */
function vectorOf(data: ChunkedData | UndecodedColumn, type: DataType, arena: Arena): Vector {
  const vector = isDecoded(data) ? new Stored(data, arena) : new Undecoded(data, arena);
  if (isLighterForm(data.type, type)) {
    const build = ([value]: readonly RowExpr[]): RowExpr =>
      isDecimal(type) ? resized(value, type) : apply({ name: "op_identity", shader: "core/basic" }, [value], type);
    return new Derived({ type, size: 1, build }, [vector], data.length, arena);
  }
  if (!isDecoded(data)) return data.dictionary ? throughCodes(data.dictionary, vector, arena) : vector;
  const [first] = data.chunks;
  if (data.type.id !== "dictionary" || !sameType(data.type.value, type) || !first?.dictionary) return vector;
  const codes = new Stored(oneChunk({ ...first, type: data.type.index, dictionary: undefined }), arena);
  return throughCodes(first.dictionary, codes, arena);
}

class Reading implements Disposable {
  readonly #iterator: Iterator<ScanBatch> | AsyncIterator<ScanBatch>;
  readonly #isAsync: boolean;
  #hasStarted = false;

  constructor(
    batches: SourceBatches,
    private readonly context: Context,
  ) {
    this.#isAsync = Symbol.asyncIterator in batches;
    this.#iterator = Symbol.asyncIterator in batches ? batches[Symbol.asyncIterator]() : batches[Symbol.iterator]();
  }

  *next(): Work<ScanBatch | undefined> {
    // A generator that is aborted before its first step never runs its clean-up, so no turn comes before that step.
    if (this.#hasStarted) yield TURN;
    this.#hasStarted = true;
    const step = this.#iterator.next();
    const { done, value } = this.#isAsync
      ? yield* awaited(step as Promise<IteratorResult<ScanBatch>>)
      : (step as IteratorResult<ScanBatch>);
    return done ? undefined : value;
  }

  [Symbol.dispose](): void {
    this.context.closing.push(Promise.resolve(this.#iterator.return?.()));
  }
}

/** `filter` is the node above, whose conditions let the source skip rows. It must still be applied. */
export function* scan(node: ScanNode, context: Context, { reads, isSparse }: Demand, filter?: FilterNode): Flow {
  const { source, columns, positions } = node;
  const { device } = context.routeFor([], source.rows ?? 0);
  const readsAll = reads === "all" || reads === "whole";
  const request = {
    ...requestFor(node, context, readsAll),
    hints: [...node.hints, ...hintsOf(node, context, filter?.keyFilters ?? [])],
    partitions: filter && wantedPartitions(node, context, filter),
    mayStopEarly: reads === "first",
    undecoded: isSparse ? positions : [],
    prefetched: context.prefetcher.take(node),
  };
  using reading = new Reading(source.read(request), context);

  const fewestRows = Math.min(fewestRowsFor(device), request.batchRows) / 2;
  const isPlain = (data: ScanBatch["columns"]): data is readonly ChunkedData[] =>
    data.every((column, i) => isDecoded(column) && sameType(column.type, columns[i].field.type));
  let start = 0;
  for (let isOver = false; !isOver; ) {
    using arena = new Arena();
    // Small batches are listed together, as chunks, since each batch costs some launches whatever its size.
    const parts: (readonly ChunkedData[])[] = [];
    let [rows, bytes] = [0, 0];
    const vectorsOf = (data: ScanBatch["columns"], length: number): Batch =>
      Batch.of(
        columns.map((column, i) => [column, vectorOf(data[i], column.field.type, arena)]),
        length,
        arena,
        start,
      );
    let alone: ScanBatch | undefined;
    while (!alone && (rows === 0 || (readsAll && rows < fewestRows && bytes < context.batchBudget / 8))) {
      const part = yield* reading.next();
      context.prefetcher.advance((next) => requestFor(next, context, true));
      isOver = !part;
      if (!part) break;
      arena.keep(part.columns);
      context.noteRows(part.length);
      if (!isPlain(part.columns)) alone = part;
      else if (part.length > 0) {
        parts.push(part.columns);
        [rows, bytes] = [rows + part.length, bytes + bytesOf(part.columns)];
      }
    }
    if (rows > 0 || (isOver && start === 0)) {
      const merged = ({ field: { type } }: (typeof columns)[number], i: number): ChunkedData =>
        parts.length === 1
          ? parts[0][i]
          : chunked(type, rows > 0 ? parts.flatMap((part) => part[i].chunks) : [fromValues([], type)]);
      yield vectorsOf(columns.map(merged), rows);
      start += rows;
    }
    if (alone) {
      yield vectorsOf(alone.columns, alone.length);
      start += alone.length;
    }
  }
}
