import { type ArrayData, type ChunkedData, type Datum, isScalar, isTable, oneChunk } from "../../arrow/data.js";
import { BroadheadError } from "../../errors.js";
import { narrowedColumn } from "../../primitives/columns/narrow.js";
import { ready, sourceOf } from "../../primitives/columns/ready.js";
import { Selection } from "../../primitives/compact.js";
import { gather } from "../../primitives/gather.js";
import { checkedIndex, nullUnless, valueOr } from "../../primitives/rows/basic-ops.js";
import { column, lookup } from "../../primitives/rows/row-expr.js";
import { commonLength } from "../call.js";
import { type Declaration, vectorFunction } from "../declaration.js";
import { option, optionsClass } from "../options.js";

/** A vector function's argument that must be a column. */
export function columnArgument(name: string, datum: Datum): ChunkedData {
  if (isScalar(datum) || isTable(datum)) {
    throw new BroadheadError(
      "unsupported",
      `${name} takes a column here, not a ${isTable(datum) ? "table" : "scalar"}.`,
    );
  }
  return datum;
}

/** Picks the same `length` rows from a column, or from each column of a table. */
export function pickRows(name: string, datum: Datum, length: number, pick: (data: ArrayData) => ArrayData): Datum {
  const fromColumn = (data: ChunkedData): ChunkedData => narrowedColumn(oneChunk(pick(ready(data))), data.type);
  if (!isTable(datum)) return fromColumn(columnArgument(name, datum));
  const columns = datum.columns.map(fromColumn);
  return { ...datum, length, columns, fields: datum.fields.map((field, i) => ({ ...field, type: columns[i].type })) };
}

const filter = (name: string, args: string[]): Declaration =>
  vectorFunction({
    name,
    doc: "The rows where the mask is true.",
    args,
    signatures: [["any", "bool"]],
    takesTable: !name.startsWith("array_"),
    options: optionsClass("FilterOptions", {
      nullSelectionBehavior: option.choice(
        "Whether a null in the mask drops its row or gives a null.",
        ["drop", "emit_null"],
        "drop",
      ),
    }),
    run([input, given], { nullSelectionBehavior }) {
      const mask = ready(columnArgument(name, given));
      const length = commonLength(name, [input, given]) ?? 0;
      if (nullSelectionBehavior === "drop" || !mask.validity) {
        const selection = Selection.of({ length, predicates: [column(mask)] });
        return pickRows(name, input, selection.count, (data) => selection.apply(data));
      }
      const selection = Selection.of({ length, predicates: [valueOr(column(mask), true)] });
      const rows = column(selection.indices());
      const index = nullUnless(rows, lookup(mask, rows));
      return pickRows(name, input, selection.count, (data) => gather(data, index, selection.count));
    },
  });

const take = (name: string, args: string[]): Declaration =>
  vectorFunction({
    name,
    doc: "The rows at the given indices. A null index gives a null.",
    args,
    signatures: [["any", "integer"]],
    takesTable: !name.startsWith("array_"),
    options: optionsClass("TakeOptions", {
      boundscheck: option.bool("Accepted for pyarrow's sake. Indices are always checked.", true),
    }),
    run([data, given]) {
      const indices = columnArgument(name, given);
      const index = checkedIndex(sourceOf(indices), commonLength(name, [data]) ?? 0, name);
      return pickRows(name, data, indices.length, (values) => gather(values, index, indices.length));
    },
  });

export const filterAndTake: Declaration[] = [
  filter("filter", ["input", "selection_filter"]),
  filter("array_filter", ["array", "selection_filter"]),
  take("take", ["data", "indices"]),
  take("array_take", ["array", "indices"]),
];
