// Streams of batches that are not files.

import { setImmediate } from "node:timers/promises";
import { batchesOf, batchField, tableOfBatches } from "../arrow/batches.js";
import { showValue } from "../arrow/infer.js";
import type { Field } from "../arrow/type.js";
import { throwIfInterrupted } from "../device/interrupt.js";
import { BroadheadError } from "../errors.js";
import { matchColumns } from "../frame/concat.js";
import { table } from "../frame/create.js";
import { Table, tableData, wrapTable } from "../frame/table.js";
import { consuming } from "./aggregator.js";
import { type Batches, emptyLike, openStream, type Stream } from "./stream.js";

/** Batches are anything that `table` takes. A function is called for each, until it gives null. */
export type StreamSource =
  Table | Iterable<object> | AsyncIterable<object> | (() => object | null | Promise<object | null>);

function batchesIn(whole: Table): Table[] {
  const data = tableData(whole);
  const field = batchField(data);
  return [emptyLike(whole), ...batchesOf(data).map((batch) => wrapTable(tableOfBatches(field, [batch])))];
}

async function* called(next: () => object | null | Promise<object | null>): Batches {
  for (let batch = await next(); batch; batch = await next()) yield batch instanceof Table ? batch : table(batch);
}

async function* iterated(source: Iterable<object> | AsyncIterable<object>): Batches {
  for await (const batch of source) yield table(batch);
}

/**
 * A stream of a table's chunks, or of batches that all have the columns of the first. One of a table or an array can be
 * read any number of times, and others once. A table that a function gives becomes the stream's, to dispose of.
 */
export async function stream(source: StreamSource): Promise<Stream> {
  const own =
    source instanceof Table ? batchesIn(source) : Array.isArray(source) ? source.map((batch) => table(batch)) : source;
  if (typeof own !== "function" && !(Symbol.iterator in Object(own) || Symbol.asyncIterator in Object(own))) {
    throw new BroadheadError("type", `A stream is made from a table or from batches, not ${showValue(source)}.`);
  }
  let isSpent = false;
  return openStream(async function* () {
    if (isSpent) throw new BroadheadError("invalid", "This stream has been read, and its source cannot start again.");
    isSpent = !Array.isArray(own);
    let fields: readonly Field[] | undefined;
    let part = 0;
    for await (const batch of typeof own === "function" ? called(own) : iterated(own)) {
      // A source that never waits would keep timers, and with them an abort signal, from running.
      await setImmediate();
      yield consuming(batch, () => {
        throwIfInterrupted();
        fields ??= batch.schema;
        const places = matchColumns("stream", fields, batch.schema, part++);
        return places.every((place, i) => place === i) ? table(batch) : batch.select(fields.map(({ name }) => name));
      });
    }
  });
}
