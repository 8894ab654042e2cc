// Arrow data to and from Python. An embedded interpreter names C Data structs by address. A process over shared memory
// sends and receives the nodes that describe them, whose buffers are places in the arena.

import {
  type ArrayNode,
  arrayFromNode,
  arrayToNode,
  batchesOf,
  batchField,
  exportArray,
  exportSchema,
  exportStream,
  fieldFromNode,
  fieldToNode,
  importArray,
  importSchema,
  tableOfBatches,
} from "../arrow/c-data/index.js";
import { type ArrayData, checkRows, chunked, type Datum, isScalar, isTable, scalarOf } from "../arrow/data.js";
import { parseType } from "../arrow/parse-type.js";
import { type Field, field as fieldOf } from "../arrow/type.js";
import { buffersIn, type DataBuffer } from "../device/buffer.js";
import { concatenate } from "../primitives/columns/concatenate.js";
import { operation } from "../primitives/routing/operation.js";
import { borrowFromCard } from "./card.js";
import { asCount, asList, asRecord, type Message, malformed } from "./channel.js";
import { asArrayNode, asSchemaNode } from "./nodes.js";
import type { Peer } from "./peer.js";
import { Lease, openPlace, wasCopied } from "./shared.js";

export interface Received {
  readonly datum: Datum;
  /** A column's or scalar's name and metadata. */
  readonly field: Field;
}

/** The commonest types come by name. */
export function receiveField({ schema }: Message, peer: Peer): Field {
  if (typeof schema === "string") return fieldOf("", parseType(schema));
  return peer.link === "embedded" ? importSchema(asCount(schema, "an address")) : fieldFromNode(asSchemaNode(schema));
}

function receiveArray(array: unknown, { type }: Field, peer: Peer, onCard: boolean): ArrayData {
  if (peer.link === "embedded")
    return importArray(asCount(array, "an address"), type, onCard ? borrowFromCard : undefined);
  return arrayFromNode(type, asArrayNode(array), (place, size): DataBuffer => openPlace(place, size, peer));
}

/** A table whose columns come one by one, so that each keeps its own chunks. */
function receiveColumns(wires: readonly unknown[], peer: Peer): Received {
  const parts = wires.map((wire) => receive({ ...asRecord(wire, "a column"), arrow: "column", columns: null }, peer));
  const columns = parts.flatMap(({ datum }) => ("chunks" in datum ? [datum] : []));
  const length = columns[0]?.length ?? 0;
  if (columns.some((column) => column.length !== length)) throw malformed("a table's columns differ in length");
  const table = { fields: parts.map(({ field }) => field), columns, length };
  return { datum: table, field: batchField(table) };
}

/** Call it in a `scoped`. */
export function receive(wire: Message, peer: Peer): Received {
  if (wire.columns) return receiveColumns(asList(wire.columns, "a table"), peer);
  const field = receiveField(wire, peer);
  const arrays = asList(wire.arrays, "a column's chunks").map((array) =>
    receiveArray(array, field, peer, wire.onCard === true),
  );
  const column = chunked(field.type, arrays);
  checkRows(column.length, "The data");
  if (wire.arrow === "scalar") {
    if (arrays.length !== 1 || column.length !== 1) throw malformed("a scalar is not one row");
    return { datum: scalarOf(arrays[0]), field };
  }
  const likeBatches = field.type.id === "struct" && field.name === "" && arrays.every(({ validity }) => !validity);
  const asTable = wire.arrow === "table" || (wire.arrow === "either" && likeBatches);
  return { datum: asTable ? tableOfBatches(field, arrays) : column, field };
}

/** Whether received data lies where its producer had it. */
export function crossedInPlace(data: unknown, peer: Peer): boolean {
  return peer.link === "embedded" || ![...buffersIn(data)].some(wasCopied);
}

/** Joins the chunks if there is more than one, which can widen their type. */
export function asOneArray({ type }: Field, arrays: readonly ArrayData[]): ArrayData {
  if (arrays.length === 1) return arrays[0];
  return operation({ name: "concatenate" }, [chunked(type, arrays)], () => concatenate(type, arrays));
}

export function partsOf(datum: Datum, named?: Field): [Field, readonly ArrayData[]] {
  if (isTable(datum)) return [batchField(datum), batchesOf(datum)];
  return [named ?? fieldOf("", datum.type), isScalar(datum) ? [datum.scalar] : datum.chunks];
}

const shapeOf = (datum: Datum): string => (isTable(datum) ? "table" : isScalar(datum) ? "scalar" : "column");

function landingOf({ into }: Message): number[] {
  const addresses = asList(into, "the place for a result").map((address) => asCount(address, "an address"));
  if (addresses.length !== 3 || addresses.includes(0)) throw malformed("a result has no place");
  return addresses;
}

export function deliverField(request: Message, peer: Peer, field: Field): Message {
  if (peer.link !== "embedded") return { form: "schema", shape: "type", schema: fieldToNode(field) };
  exportSchema(field, landingOf(request)[0]);
  return { form: "schema", shape: "type" };
}

/** The reply that hands data to Python, in the form that the request asks for: "array" or "stream". */
export function deliver(request: Message, peer: Peer, datum: Datum, named?: Field): Message {
  const [declared, parts] = partsOf(datum, named);
  const form = request.form === "stream" && !isScalar(datum) ? "stream" : "array";
  const arrays = form === "array" ? [asOneArray(declared, parts)] : parts;
  const field = form === "array" ? { ...declared, type: arrays[0].type } : declared;
  const reply = { form, shape: shapeOf(datum) };
  if (peer.link === "embedded") {
    const [schema, array, stream] = landingOf(request);
    if (form === "stream") exportStream(field, arrays, stream);
    else {
      exportSchema(field, schema);
      exportArray(arrays[0], array);
    }
    return reply;
  }
  const lease = new Lease(peer);
  const nodes: ArrayNode<number>[] = arrays.map((array) => arrayToNode(array, (buffer) => lease.place(buffer)));
  return { ...reply, ref: lease.reference, schema: fieldToNode(field), arrays: nodes };
}
