// How a chart asks the engine. It is written once, as a generator that yields each query and gets back its table, so
// that one caller can run it at once and another can await it, cancel it, or read a stream.

import type { Expr } from "../../frame/expr.js";
import type { Table } from "../../frame/table.js";

/** A Table, or a Stream, which has the same verbs. */
export type Frame = Table;
export type Querying<Result> = Generator<Frame, Result, Table>;
export type Row = Record<string, number>;

type Verb = (frame: Frame) => Frame;

export const isStream = (frame: object): boolean => Symbol.asyncIterator in frame;

/** A stream holds no memory, and has nothing to dispose of. */
export const release = (handle: Partial<Disposable>): void => handle[Symbol.dispose]?.();

/** Runs one chart's queries, and frees all that they made when the chart is done. */
export class Queries {
  readonly #handles: Partial<Disposable>[] = [];

  hold<Handle extends Partial<Disposable>>(handle: Handle): Handle {
    this.#handles.push(handle);
    return handle;
  }

  /** Applies the verbs in turn, and computes nothing. */
  derive(frame: Frame, ...verbs: Verb[]): Frame {
    return verbs.reduce((input, verb) => this.hold(verb(input)), frame);
  }

  *table(frame: Frame, ...verbs: Verb[]): Querying<Table> {
    return this.hold(yield this.derive(frame, ...verbs));
  }

  /** A small result whose columns are all numbers. */
  *rows(frame: Frame, ...verbs: Verb[]): Querying<Row[]> {
    return numbersOf(yield* this.table(frame, ...verbs));
  }

  [Symbol.dispose](): void {
    for (const handle of this.#handles.splice(0)) release(handle);
  }
}

export function numbersOf(table: Table): Row[] {
  const rows = table.toArray().map((row) => Object.entries(row).map(([name, value]) => [name, Number(value)]));
  return rows.map((row) => Object.fromEntries(row));
}

export const grouped =
  (keys: Record<string, Expr>, values: Record<string, Expr>): Verb =>
  (frame) =>
    frame.groupBy(keys).agg(values);
