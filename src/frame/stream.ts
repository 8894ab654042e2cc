import { batchField, tableOfBatches } from "../arrow/batches.js";
import type { TableData } from "../arrow/data.js";
import { typeName } from "../arrow/type.js";
import { displayStart } from "../display/display.js";
import { TablePlots } from "../display/plot.js";
import { PREVIEW, type Preview } from "../display/preview.js";
import { BroadheadError, checkNoMore } from "../errors.js";
import { declarationOf } from "../functions/index.js";
import { readOptions } from "../functions/options.js";
import type { WriteOptions } from "../io/options.js";
import { writeBatches } from "../io/write.js";
import type { PlanNode } from "../plan/node.js";
import { callTerm } from "../plan/term.js";
import { aggregated } from "../plan/verbs/aggregate.js";
import { hasDeclaredOrder } from "../plan/verbs/declared-order.js";
import { computed, projected } from "../plan/verbs/select.js";
import { nodesIn } from "../plan/walk.js";
import { decoded, placeholder } from "../primitives/rows/row-expr.js";
import { batchesOf, type CollectOptions, checkCollecting, computeInTurns, dataOf } from "./compute.js";
import { Frame, joinFrames, OF_AGGREGATES, OF_QUERY, QUERY } from "./frame.js";
import { AGGREGATED, Groups } from "./group-by.js";
import type { JoinArguments } from "./join-options.js";
import { checkedCount } from "./ordering.js";
import { namedTerms, type Outputs } from "./outputs.js";
import { Query } from "./query.js";
import { type Table, tableData, wrapTable } from "./table.js";

/** Whoever takes a batch disposes of it. */
export type Batches = AsyncGenerator<Table, void, undefined>;

/** Hands out a stream's batches, one call at a time. */
export class BatchReader {
  readonly #batches: Batches;
  readonly #query: Query;

  constructor(stream: Stream) {
    this.#batches = stream[Symbol.asyncIterator]();
    this.#query = stream[QUERY];
  }

  /** A table with the stream's columns and no rows. */
  empty(): Table {
    return wrapTable(tableOfBatches(batchField(this.#query), []));
  }

  /** Null after the last. */
  async next(): Promise<Table | null> {
    return (await this.#batches.next()).value ?? null;
  }

  async close(): Promise<void> {
    await this.#batches.return();
  }
}

/**
 * A table that arrives in batches. It has the verbs of a Table, which check names and types at once. Nothing is read until
 * it is collected, written or iterated, and then only the columns and rows that the query needs.
 */
export class Stream extends Frame<Stream, AggregatedStream> implements AsyncIterable<Table> {
  readonly #query: () => Query;

  /** Only the engine calls this. Make a stream with `scan` or `stream`. */
  constructor(query: Query | (() => Query)) {
    super();
    // A stream has no `dispose`, so what it holds is left to the collector.
    if (query instanceof Query) query.retain();
    this.#query = query instanceof Query ? () => query : query;
  }

  get [QUERY](): Query {
    return this.#query();
  }

  [OF_QUERY](query: Query): Stream {
    return new Stream(query);
  }

  [OF_AGGREGATES](build: () => readonly [PlanNode, Query]): AggregatedStream {
    return new AggregatedStream(build);
  }

  /** Keeps it from being taken for an object of names or options. */
  get [Symbol.toStringTag](): string {
    return "Stream";
  }

  /**
   * The rows in groups, by names, expressions or an object that names expressions. Go on with `agg`, `head` or `topK`.
   * Groups come in order of first appearance, unless the option `maintainOrder` is false. Null is a key like any other.
   * @example
   * const days = await bh.stream([bh.table({ town: ["Ayr", "Ayr"], rain: [4.5, 1] })]);
   * (await days.groupBy("town").agg(col("rain").sum())).toArray(); // [{ town: "Ayr", rain: 5.5 }]
   */
  groupBy(...keys: Outputs[]): StreamGroups {
    return new StreamGroups(this, keys);
  }

  /**
   * Pairs the rows whose keys are equal: this table's columns, then the other's without its keys. Rows come in this
   * table's order, each with its matches in the other's order, and then in a right or full join the other's unmatched
   * rows. Null keys never match.
   *
   * Options:
   * - `on`, or `leftOn` and `rightOn`: the keys' names.
   * - `how`: `inner` (the default), `left`, `right`, `full`, `semi`, `anti` or `cross`.
   * - `where`: a further condition for a pair of rows to match.
   * - `suffix`: is added to the other's names that this table has too, in place of `_right`.
   * - `maintainOrder`: false lets the rows come in any order.
   * @example
   * const towns = bh.table({ id: [1], town: ["Ayr"] });
   * const visits = await bh.stream([bh.table({ id: [1, 2] })]);
   * (await visits.join(towns, "id").collect()).toArray(); // [{ id: 1n, town: "Ayr" }]
   */
  join(other: Table | Stream, ...on: JoinArguments): Stream {
    return joinFrames(this, other, on) as Stream;
  }

  /**
   * One row of aggregates, which are given as for `select`. Await it for the Table, or go on with more verbs.
   * @example
   * const days = await bh.stream([bh.table({ rain: [4.5, 1] })]);
   * (await days.agg({ most: col("rain").max() })).toArray(); // [{ most: 4.5 }]
   */
  agg(...outputs: Outputs[]): AggregatedStream {
    const query = this[QUERY];
    return new AggregatedStream(() => [aggregated(query.node, [], namedTerms("agg", query.node, outputs)), query]);
  }

  /**
   * The first rows, 10 by default. Reading stops once it has them.
   * @example
   * const days = await bh.stream([bh.table({ rain: [4.5, 1] })]);
   * (await days.head(1).collect()).toArray(); // [{ rain: 4.5 }]
   */
  head(rows = 10, ...none: never[]): Stream {
    checkNoMore("head", none);
    return this.slice(0, checkedCount("head", rows));
  }

  /** Reads the stream into one table. */
  async collect(options: CollectOptions = {}): Promise<Table> {
    checkCollecting(options);
    const query = this[QUERY];
    let result: Table | undefined;
    await computeInTurns(
      query,
      (rows) => {
        result = wrapTable(dataOf(rows, query.node.columns, query), true, rows.trace);
      },
      options,
    );
    return result as Table;
  }

  /** Reads the stream, and gives the count, nulls, mean, standard deviation, minimum, quartiles and maximum of each column. */
  async describe(): Promise<Table> {
    using all = await this.collect();
    return all.describe();
  }

  /** Plots of the columns. Each reads the stream when it is shown or collected. */
  get plot(): TablePlots {
    return new TablePlots(this, this.#readsOnce());
  }

  /** A notebook shows the first rows, unless reading them would use them up. */
  get [PREVIEW](): Preview | undefined {
    if (this.#readsOnce()) return undefined;
    const { node } = this[QUERY];
    return async (options) => {
      let first: Table | undefined;
      const head = async (rows: number): Promise<TableData> => {
        first = await this.head(rows).collect(options);
        return tableData(first);
      };
      const asked = node.kind === "slice" ? node.length : undefined;
      const shown = await displayStart(head, node.columns.length, asked).finally(() => first?.dispose());
      return { [Symbol.for("Jupyter.display")]: () => shown };
    };
  }

  #readsOnce(): boolean {
    return [...nodesIn([this[QUERY].node])].some((node) => node.kind === "scan" && node.source.readsOnce);
  }

  /** Writes the stream to a file, batch by batch. */
  async write(path: string | URL, options?: WriteOptions): Promise<void> {
    await writeBatches(path, options, this[QUERY], batchesOf(this[QUERY]));
  }

  /** Starts a reading. `for await (const batch of stream)` does the same. */
  reader(): BatchReader {
    return new BatchReader(this);
  }

  /** The batches that have rows. Dispose of each to free it at once. */
  async *[Symbol.asyncIterator](): Batches {
    for await (const batch of batchesOf(this[QUERY])) yield wrapTable(batch);
  }

  /** A stream has no rows to give `JSON.stringify`. */
  toJSON(): never {
    throw new BroadheadError("type", "A stream has no rows until it is read. Use `await stream.collect()` first.");
  }

  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.toString();
  }

  /** Its columns and their types. */
  override toString(): string {
    return `Stream of ${typeName({ id: "struct", fields: this.schema }).slice("struct<".length, -1)}`;
  }
}

/** A stream's aggregates come without dictionary or run-end encoding, unless the dictionary gives their order. */
function withValues(node: PlanNode): PlanNode {
  const outputs = node.columns.map((column) => {
    const { type } = decoded(placeholder(column.field.type));
    if (type === column.field.type || hasDeclaredOrder(column)) return column;
    return computed(
      column.field.name,
      callTerm("cast", [column], readOptions("cast", declarationOf("cast").options, { targetType: type })),
    );
  });
  return projected(node, outputs);
}

/** The result of a stream's `agg`. It is a Stream, and also a promise of its Table, which starts reading when it is awaited. */
export class AggregatedStream extends Stream implements Promise<Table> {
  #result?: Promise<Table>;

  /** A fault in the arguments rejects the promise, or is thrown by the next verb. */
  constructor(build: () => readonly [PlanNode, Query]) {
    let query: Query | (() => Query);
    try {
      const [node, input] = build();
      query = new Query(withValues(node), [input]);
    } catch (error) {
      query = () => {
        throw error;
      };
    }
    super(query);
  }

  // biome-ignore lint/suspicious/noThenProperty: it is meant to be awaited.
  then<Fulfilled = Table, Rejected = never>(
    onFulfilled?: ((table: Table) => Fulfilled | PromiseLike<Fulfilled>) | null,
    onRejected?: ((reason: unknown) => Rejected | PromiseLike<Rejected>) | null,
  ): Promise<Fulfilled | Rejected> {
    this.#result ??= this.collect();
    return this.#result.then(onFulfilled, onRejected);
  }

  catch<Rejected = never>(
    onRejected?: ((reason: unknown) => Rejected | PromiseLike<Rejected>) | null,
  ): Promise<Table | Rejected> {
    return this.then(undefined, onRejected);
  }

  finally(onFinally?: (() => void) | null): Promise<Table> {
    return this.then().finally(onFinally);
  }
}

/** A stream's rows in groups, which come in order of first appearance. */
export class StreamGroups extends Groups<Stream> {
  /**
   * A row for each group. Await it for the Table, or go on with more verbs. Dictionary keys come out as their values,
   * unless they are ordered.
   * @example
   * const days = await bh.stream([bh.table({ town: ["Ayr", "Ayr"] })]);
   * (await days.groupBy("town").agg({ days: bh.countAll() })).toArray(); // [{ town: "Ayr", days: 2n }]
   */
  agg(...outputs: Outputs[]): AggregatedStream {
    return new AggregatedStream(() => this[AGGREGATED](outputs));
  }
}
