// Small samples of columns, and what they tell. They are worked on by the CPU, so that planning uploads nothing.

import { type ArrayData, arrayData, type ChunkedData, sliceArray } from "../arrow/data.js";
import { types } from "../arrow/type.js";
import { DataBuffer, lasting, scoped } from "../device/buffer.js";
import { cpuDevice } from "../device/cpu.js";
import { onDevice } from "../device/current.js";
import type { Source } from "../io/source.js";
import { RowBinder } from "../plan/bind.js";
import type { PlanColumn, Term } from "../plan/term.js";
import { concatenate } from "../primitives/columns/concatenate.js";
import { Selection } from "../primitives/compact.js";
import { gather } from "../primitives/gather.js";
import { FEW_ROWS } from "../primitives/grid.js";
import { group } from "../primitives/hash/group.js";
import { measureKeys } from "../primitives/hash/key-set.js";
import { isIntegerKey } from "../primitives/hash/slots.js";
import { pinDevice } from "../primitives/routing/router.js";
import { column, decoded } from "../primitives/rows/row-expr.js";

const SAMPLE_ROWS = FEW_ROWS;

const onCpu = <T>(work: () => T): T => onDevice(cpuDevice(), () => scoped(work));

/** One row from each of `SAMPLE_ROWS` equal runs. Where in its run varies, so that a period in the data cannot mislead. */
function sampledRows(length: number): number[] {
  const count = Math.min(length, SAMPLE_ROWS);
  const startOf = (run: number): number => Math.floor((run * length) / count);
  return Array.from(
    { length: count },
    (_, run) => startOf(run) + ((Math.imul(run, 0x9e3779b1) >>> 8) % (startOf(run + 1) - startOf(run))),
  );
}

const samples = new WeakMap<object, ArrayData>();

/** The same rows of any two columns of one length. */
export function sampleOf(data: ChunkedData): ArrayData {
  const draw = (): ArrayData => {
    const rows = sampledRows(data.length);
    let [start, taken] = [0, 0];
    const parts = data.chunks.flatMap((chunk) => {
      const own: number[] = [];
      for (; rows[taken] < start + chunk.length; taken++) own.push(rows[taken] - start);
      start += chunk.length;
      if (own.length === 0) return [];
      const indices = column(arrayData(types.uint32, own.length, [DataBuffer.of(Uint32Array.from(own))]));
      const [first] = chunk.buffers;
      return onDevice((!first?.isOnHost && first?.residence) || cpuDevice(), () => gather(chunk, indices, own.length));
    });
    return concatenate(data.type, parts);
  };
  const sample = samples.get(data) ?? onDevice(cpuDevice(), () => lasting(draw));
  samples.set(data, sample);
  return sample;
}

/** What some rows of a source's column show. */
export interface SourceSample {
  readonly sample: ArrayData;
  /** As `shareOfNewValues` gives it. */
  readonly newValues: number;
}

const ofSources = new WeakMap<Source, Map<number, SourceSample | undefined>>();

export function sampleOfSource(source: Source, column: number): SourceSample | undefined {
  const known = ofSources.get(source) ?? new Map<number, SourceSample | undefined>();
  ofSources.set(source, known);
  const draw = (): SourceSample | undefined => {
    const rows = pinDevice(cpuDevice(), () => source.sample?.(column));
    return rows && { sample: sampleOf(rows), newValues: shareOfNewValues(rows) };
  };
  if (!known.has(column)) known.set(column, scoped(draw));
  return known.get(column);
}

/** The share of the sampled rows that pass the predicates, which must be safe. It is never quite 0. */
export function sharePassing(predicates: readonly Term[], sample: ReadonlyMap<PlanColumn, ArrayData>): number {
  const [{ length }] = sample.values();
  const kept = onCpu(() => {
    const binder = new RowBinder((wanted) => column(sample.get(wanted) as ArrayData));
    return Selection.of({ length, predicates: binder.bindAll(predicates).map(decoded) }).count;
  });
  return Math.max(kept, 0.5) / Math.max(length, 1);
}

const repeating = new WeakMap<ChunkedData, number>();

/** The share of some neighbouring rows that have a new value. A sample that is spread out cannot see runs of equal ones. */
export function shareOfNewValues(data: ChunkedData): number {
  const chunk = data.chunks[data.chunks.length >> 1];
  const length = Math.min(chunk?.length ?? 0, SAMPLE_ROWS);
  if (length < SAMPLE_ROWS || !chunk.buffers.every((buffer) => buffer.isOnHost) || !isIntegerKey(column(chunk)))
    return 1;
  const share =
    repeating.get(data) ??
    onCpu(() => group([column(sliceArray(chunk, (chunk.length - length) >> 1, length))], { length }).count / length);
  repeating.set(data, share);
  return share;
}

/** Bounds on the number of distinct values in a column. */
export interface Distinct {
  readonly fewest: number;
  readonly most: number;
}

const counted = new WeakMap<ArrayData, readonly [seen: number, places: number]>();

/** With fewer repeats than this, a sample gives only a lower bound. */
const FEWEST_REPEATS = 4;

/**
 * From a sample of a column of `rows` rows. It takes all values to be equally frequent. `span` is how many integers the
 * column's range holds, for a sample that is not spread well enough to tell.
 */
export function distinctIn(sample: ArrayData, rows: number, span?: number): Distinct {
  const { length } = sample;
  const [seen, places] =
    counted.get(sample) ??
    onCpu(() => {
      const values = decoded(column(sample));
      return [
        group([values], { length }).count,
        isIntegerKey(values) ? Number(measureKeys(values, length).places) : rows,
      ] as const;
    });
  counted.set(sample, [seen, places]);
  if (length >= rows) return { fewest: seen, most: seen };
  const most = Math.max(seen, Math.min(rows, span ?? places));
  const shown = Math.min(seen, length - FEWEST_REPEATS);
  // Among d values, a sample of n is expected to show d * (1 - exp(-n / d)). This finds d by bisection.
  let [low, high] = [Math.max(shown, 1), length * length];
  while (high > low * 1.01) {
    const middle = Math.sqrt(low * high);
    if (middle * -Math.expm1(-length / middle) < shown) low = middle;
    else high = middle;
  }
  const fewest = Math.min(low, most);
  return { fewest, most: shown === seen ? fewest : most };
}
