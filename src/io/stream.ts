import { batchField, tableOfBatches } from "../arrow/batches.js";
import { type Field, typeName } from "../arrow/type.js";
import { watchInterrupts } from "../device/interrupt.js";
import { BroadheadError } from "../errors.js";
import type { Named } from "../frame/aggregate.js";
import { isAggregate } from "../frame/bind.js";
import { toTerm } from "../frame/call.js";
import { concat } from "../frame/concat.js";
import { table } from "../frame/create.js";
import type { Expr } from "../frame/expr.js";
import { sliceBounds } from "../frame/holding.js";
import { checkDistinct, namedTerms, type Outputs } from "../frame/outputs.js";
import { relationOf, type Table, wrapTable } from "../frame/table.js";
import { partsOf, type Term } from "../frame/term.js";
import { Aggregator, consuming } from "./aggregator.js";
import { detached } from "./detach.js";
import type { WriteOptions } from "./options.js";
import { writeBatches } from "./write.js";

/** Whoever takes a batch disposes of it. */
export type Batches = AsyncGenerator<Table, void, undefined>;

/** Throws unless each row's value depends on that row alone, so that batches give what the whole table would. */
function checkRowWise(terms: readonly Term[]): void {
  for (const part of partsOf(terms)) {
    const isColumn = part.kind === "data" && "chunks" in part.data;
    if (!isColumn && (part.kind !== "call" || part.declaration.kind === "row")) continue;
    const what = part.kind === "call" ? part.declaration.name : "A column of values";
    throw new BroadheadError(
      "unsupported",
      `${what} spans all rows, but a stream has one batch at a time. collect() it first.`,
    );
  }
}

const termsOf = (named: readonly Named[]): Term[] => named.map(([, term]) => term);

export function emptyLike(batch: Table): Table {
  return wrapTable(tableOfBatches(batchField(relationOf(batch).schema), []));
}

/** Hands out a stream's batches, one call at a time. */
export class BatchReader {
  readonly #batches: Batches;
  readonly #empty: Table;

  constructor(batches: Batches, empty: Table) {
    this.#batches = batches;
    this.#empty = empty;
  }

  /** A table with the stream's columns and no rows. */
  empty(): Table {
    return table(this.#empty);
  }

  /** Null after the last. */
  async next(): Promise<Table | null> {
    return (await this.#batches.next()).value ?? null;
  }

  async close(): Promise<void> {
    await this.#batches.return();
  }
}

/** `open` gives tables of one schema, at least one. It is called now, to learn that schema, and for each later reading. */
export let openStream: (open: () => Batches) => Promise<Stream>;

/**
 * A table that arrives in batches. Its verbs check names and types at once. Nothing is read until it is collected,
 * aggregated, written or iterated, and then memory holds only one batch and the result.
 */
export class Stream implements AsyncIterable<Table> {
  readonly #empty: Table;
  readonly #open: () => Batches;
  /** Whether its batches are computed from larger ones. */
  readonly #isDerived: boolean;

  static {
    openStream = async (open) => {
      let rest: Batches | undefined = open();
      let first = (await rest.next()).value ?? undefined;
      if (!first) throw new BroadheadError("invalid", "The stream has no batch to take its columns from.");
      return new Stream(emptyLike(first), false, async function* () {
        const [held, batches] = [[first], rest ?? open()];
        first = rest = undefined;
        try {
          if (held[0]) yield held.pop() as Table;
          yield* batches;
        } finally {
          await batches.return();
        }
      });
    };
  }

  private constructor(empty: Table, isDerived: boolean, open: () => Batches) {
    this.#empty = empty;
    this.#isDerived = isDerived;
    this.#open = open;
  }

  /** Each column's name, type, nullability and metadata. */
  get schema(): readonly Field[] {
    return this.#empty.schema;
  }

  get columnNames(): string[] {
    return this.#empty.columnNames;
  }

  /** The rows where the condition is true. */
  filter(condition: Expr): Stream {
    checkRowWise([toTerm(condition)]);
    return this.#map((batch) => batch.filter(condition));
  }

  /** Only these columns. */
  select(...outputs: Outputs[]): Stream {
    checkRowWise(termsOf(namedTerms("select", outputs)));
    return this.#map((batch) => batch.select(...outputs));
  }

  /** All columns and these, which replace any of the same name. */
  withColumns(...outputs: Outputs[]): Stream {
    checkRowWise(termsOf(namedTerms("withColumns", outputs)));
    return this.#map((batch) => batch.withColumns(...outputs));
  }

  /** All columns but these. */
  drop(...names: string[]): Stream {
    return this.#map((batch) => batch.drop(...names));
  }

  /** The first rows. Reading stops once it has them. */
  head(rows = 10): Stream {
    sliceBounds(0, 0, rows);
    const open = this.#open;
    return new Stream(this.#empty, true, async function* () {
      let left = rows;
      for await (const batch of open()) {
        const length = batch.numRows;
        yield consuming(batch, () => batch.slice(0, left));
        left -= length;
        if (left <= 0) return;
      }
    });
  }

  groupBy(...keys: Outputs[]): StreamGroups {
    this.#empty.groupBy(...keys);
    const named = namedTerms("groupBy", keys);
    checkRowWise(termsOf(named));
    return new StreamGroups((outputs) => this.#aggregate(named, outputs));
  }

  /** Reads the stream, and gives one row of aggregates. */
  agg(...outputs: Outputs[]): Promise<Table> {
    return this.#aggregate([], outputs);
  }

  /** Reads the stream into one table. */
  async collect({ signal }: { signal?: AbortSignal } = {}): Promise<Table> {
    const parts = [table(this.#empty)];
    const checkInterrupts = watchInterrupts();
    try {
      for await (const batch of this) {
        parts.push(this.#isDerived ? consuming(batch, detached) : batch);
        signal?.throwIfAborted();
        checkInterrupts();
      }
      return await concat(parts).collect();
    } finally {
      for (const part of parts) part.dispose();
    }
  }

  /** Writes the stream to a file, batch by batch. */
  write(path: string | URL, options?: WriteOptions): Promise<void> {
    return writeBatches(path, options, this.#empty, this);
  }

  /** Starts a reading. `for await (const batch of stream)` does the same. */
  reader(): BatchReader {
    return new BatchReader(this[Symbol.asyncIterator](), this.#empty);
  }

  /** The batches that have rows. Dispose of each to free it at once. */
  async *[Symbol.asyncIterator](): Batches {
    let checkInterrupts = watchInterrupts();
    for await (const batch of this.#open()) {
      if (batch.numRows === 0) consuming(batch, checkInterrupts);
      else {
        yield batch;
        // An interrupt while the reading was paused was meant for something else.
        checkInterrupts = watchInterrupts();
      }
    }
  }

  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return `Stream of ${typeName({ id: "struct", fields: this.schema }).slice("struct<".length, -1)}`;
  }

  #map(verb: (batch: Table) => Table): Stream {
    const open = this.#open;
    return new Stream(verb(this.#empty), true, async function* () {
      for await (const batch of open()) yield consuming(batch, verb);
    });
  }

  async #aggregate(keys: readonly Named[], outputs: readonly Outputs[]): Promise<Table> {
    const values = namedTerms("agg", outputs);
    checkDistinct(
      "agg",
      [...keys, ...values].map(([name]) => name),
    );
    checkRowWise(
      [...partsOf(termsOf(values))].flatMap((part) => (part.kind === "call" && isAggregate(part) ? part.args : [])),
    );
    const checkInterrupts = watchInterrupts();
    const aggregator = consuming(emptyLike(this.#empty), (empty) => new Aggregator(empty, keys, values));
    try {
      // The batches stay uncomputed, so that their filters fuse with the aggregates.
      for await (const batch of this.#open()) {
        consuming(batch, () => aggregator.add(batch));
        checkInterrupts();
      }
      return await aggregator.finish().collect();
    } finally {
      aggregator.dispose();
    }
  }
}

/** A stream's rows in groups, which come in order of first appearance. */
export class StreamGroups {
  readonly #aggregate: (outputs: readonly Outputs[]) => Promise<Table>;

  constructor(aggregate: (outputs: readonly Outputs[]) => Promise<Table>) {
    this.#aggregate = aggregate;
  }

  /** Reads the stream, and gives a row for each group. Dictionary keys come out as their values. */
  agg(...outputs: Outputs[]): Promise<Table> {
    return this.#aggregate(outputs);
  }
}
