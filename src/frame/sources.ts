// Streams of batches that are not files.

import type { TableData } from "../arrow/data.js";
import { showValue } from "../arrow/infer.js";
import { BroadheadError, checkNoMore } from "../errors.js";
import type { Source } from "../io/source.js";
import { matchColumns } from "../plan/verbs/concat.js";
import { table } from "./create.js";
import { QUERY } from "./frame.js";
import { toAwait } from "./mistakes/arguments.js";
import { Query } from "./query.js";
import { Stream } from "./stream.js";
import { Table, tableData } from "./table.js";

/** Batches are anything that `table` takes. A function is called for each, until it gives null. */
export type StreamSource =
  Table | Iterable<object> | AsyncIterable<object> | (() => object | null | Promise<object | null>);

/** Whoever takes a table disposes of it. */
type Tables = AsyncGenerator<Table, void, undefined>;

async function* called(next: () => object | null | Promise<object | null>): Tables {
  for (let batch = await next(); batch; batch = await next()) yield batch instanceof Table ? batch : table(batch);
}

async function* iterated(source: Iterable<object> | AsyncIterable<object>): Tables {
  for await (const batch of source) yield table(batch);
}

const noBatch = (): BroadheadError =>
  new BroadheadError("invalid", "The stream has no batch to take its columns from.");

/** The wanted columns of the stream's batch number `part`, which must have the first one's columns in any order. */
function columnsOf(batch: Table, fields: Source["fields"], wanted: readonly number[], part: number): TableData {
  const places = matchColumns("stream", fields, batch.schema, part);
  const { columns, length } = tableData(batch);
  return { fields: wanted.map((i) => fields[i]), columns: wanted.map((i) => columns[places[i]]), length };
}

function listed(batches: readonly Table[]): Source {
  if (batches.length === 0) throw noBatch();
  const { fields, metadata } = batches[0][QUERY];
  return {
    name: `a list of ${batches.length} batches`,
    fields,
    metadata,
    *read({ columns }) {
      for (const [part, batch] of batches.entries()) yield columnsOf(batch, fields, columns, part);
    },
  };
}

/** The first batch is taken now, for its columns. */
async function pulled(batches: Tables): Promise<Source> {
  const first = [(await batches.next()).value];
  if (!first[0]) throw noBatch();
  const { fields, metadata } = first[0][QUERY];
  return {
    name: "a stream of batches",
    fields,
    metadata,
    readsOnce: true,
    sharesBuffers: true,
    async *read({ columns }) {
      let next = first.pop();
      if (!next) throw new BroadheadError("invalid", "This stream has been read, and its source cannot start again.");
      try {
        for (let part = 0; next; next = (await batches.next()).value) {
          using batch = next;
          yield columnsOf(batch, fields, columns, part++);
        }
      } finally {
        await batches.return();
      }
    },
  };
}

/**
 * A stream of a table's chunks, or of batches that all have the columns of the first. One of a table or an array can be
 * read any number of times, and others once. A table that a function gives becomes the stream's, to dispose of.
 */
export function stream(source: StreamSource): Promise<Stream>;
export function stream(source: StreamSource, ...more: unknown[]): Promise<Stream> {
  checkNoMore("stream", more);
  return toAwait(streamOf(source));
}

async function streamOf(source: StreamSource): Promise<Stream> {
  if (source instanceof Table) return new Stream(Query.streaming(source[QUERY]));
  if (Array.isArray(source)) return new Stream(Query.scanning(listed(source.map((batch) => table(batch)))));
  if (typeof source !== "function" && !(Symbol.iterator in Object(source) || Symbol.asyncIterator in Object(source))) {
    throw new BroadheadError("type", `A stream is made from a table or from batches, not ${showValue(source)}.`);
  }
  return new Stream(Query.scanning(await pulled(typeof source === "function" ? called(source) : iterated(source))));
}
