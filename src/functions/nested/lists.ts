// Functions of lists.

import { type ArrayData, arrayData, checkRows, oneChunk, sliceArray } from "../../arrow/data.js";
import { layoutOf, widthOf } from "../../arrow/layout.js";
import { childFields, type DataType, integerType, typeName, types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { ready, sourceOf } from "../../primitives/columns/ready.js";
import { evaluate } from "../../primitives/evaluate.js";
import { gather } from "../../primitives/gather.js";
import { listItems } from "../../primitives/list-items.js";
import { mapValues } from "../../primitives/map.js";
import { nullsOf } from "../../primitives/rows/accessors.js";
import { converted } from "../../primitives/rows/basic-ops.js";
import { ctypeOf } from "../../primitives/rows/ctype.js";
import { column, lookup, materialised, parameter, position, type RowExpr } from "../../primitives/rows/row-expr.js";
import { scan } from "../../primitives/scan.js";
import { type Declaration, rowFunction, vectorFunction } from "../declaration.js";
import { validityFromStart } from "../numbers/cast/validity.js";
import { materialisedFrom } from "../numbers/operands.js";
import { type OptionsOf, option, optionsClass } from "../options.js";
import { columnArgument } from "../selections/filter-take.js";
import { alike, inClass } from "../type-class.js";
import { listOp, parentOf } from "./items.js";

const args = ["lists"];
const signatures = alike(1, "list");
const offsetTypeOf = (type: DataType): DataType => integerType(widthOf(type) || 4, true);

/** The items of all lists that are not null, end to end. */
export function flattened(data: ArrayData): ArrayData {
  const layout = layoutOf(data.type);
  const [child] = data.children;
  if (!nullsOf(data) && layout.kind === "fixed_list")
    return sliceArray(child, data.offset * layout.size, data.length * layout.size);
  if (!nullsOf(data) && layout.kind === "list" && data.length > 0) {
    const [start, end] = [data.offset, data.offset + data.length].map((row) => {
      const offset = data.buffers[0].view(row * layout.width, layout.width);
      return layout.width === 8 ? Number(offset.getBigInt64(0, true)) : offset.getInt32(0, true);
    });
    return sliceArray(child, start, end - start);
  }
  const { items } = listItems(column(data), data.length, types.int64);
  return gather(child, column(items), items.length);
}

const sliceOptions = optionsClass("ListSliceOptions", {
  start: option.integer("The first item to take, from 0."),
  stop: option.optional(option.integer("The item to stop before. By default, the end.")),
  step: option.integer("How far apart the items taken are.", 1),
  returnFixedSizeList: option.optional(
    option.bool("Whether to give a fixed-size list, padded with nulls. By default, as the input is."),
  ),
});

function sliced(lists: RowExpr, options: OptionsOf<typeof sliceOptions>): RowExpr {
  const { start, step } = options;
  const [item] = childFields(lists.type);
  const stop = options.stop ?? (lists.type.id === "fixed_size_list" ? lists.type.size : undefined);
  const fixed = options.returnFixedSizeList ?? lists.type.id === "fixed_size_list";
  if (start < 0 || start > (options.stop ?? start) || step < 1) {
    throw new BroadheadError(
      "invalid",
      `list_slice needs 0 <= start <= stop and step >= 1, but got ${start}, ${options.stop} and ${step}.`,
    );
  }
  if (fixed && stop === undefined)
    throw new BroadheadError("invalid", "list_slice needs a stop to give a fixed-size list.");
  const [first, last, stride] = [start, stop ?? 2 ** 32, step].map((value) => parameter(Math.min(value, 2 ** 32)));
  const itemsOf = (data: ArrayData, parent: RowExpr, n: RowExpr, count: number): ArrayData => {
    checkRows(count, "The lists' child");
    const index = listOp("slice_item", [lookup(data, parent), n, first, stride], types.uint64, { nulls: "make" });
    return gather(data.children[0], index, count);
  };

  if (fixed) {
    const size = Math.max(0, Math.ceil(((stop as number) - start) / step));
    const type: DataType = { id: "fixed_size_list", item, size };
    const [parent, n] = ["quotient", "remainder_of"].map((name) =>
      listOp(name, [position, parameter(Math.max(size, 1))]),
    );
    return materialisedFrom(lists, type, (data) =>
      arrayData(type, data.length, [], validityFromStart(data), [itemsOf(data, parent, n, data.length * size)]),
    );
  }
  const type: DataType = lists.type.id === "fixed_size_list" ? { id: "list", item } : lists.type;
  return materialisedFrom(lists, type, (data) => {
    const { length } = data;
    const size = listOp("slice_size", [column(data), first, last, stride], types.uint32, { nulls: "absorb" });
    const sizes = mapValues(converted(size, offsetTypeOf(type)), { length });
    const { offsets, total } = scan(sizes, sizes.type);
    const count = total();
    if (widthOf(type) === 4 && count >= 2 ** 31) {
      throw new BroadheadError(
        "capacity",
        `list_slice gives ${count} items, too many for ${typeName(type)}. Cast to large_list first.`,
      );
    }
    const parent = parentOf(offsets);
    const items = itemsOf(data, parent, listOp("distance", [position, lookup(offsets, parent)]), count);
    const buffers = layoutOf(type).kind === "list" ? offsets.buffers : [...offsets.buffers, ...sizes.buffers];
    return arrayData(type, length, buffers, validityFromStart(data), [items]);
  });
}

export const lists: Declaration[] = [
  rowFunction({
    name: "list_value_length",
    doc: "The number of items.",
    args,
    signatures,
    build([value]) {
      const type = offsetTypeOf(value.type);
      return listOp("list_size", [value], type, { templates: [ctypeOf(type)] });
    },
  }),
  rowFunction({
    name: "list_element",
    doc: "Each list's item at an index, which every list must reach.",
    args: ["lists", "index"],
    signatures: [["list", "integer"]],
    build: ([value, index]) =>
      materialised(childFields(value.type)[0].type, (rows) => {
        const data = evaluate(value, rows);
        const describe = ([list, at]: readonly unknown[]): string =>
          `list_element: Index ${at} is out of bounds: should be in [0, ${(list as unknown[]).length})`;
        return gather(
          data.children[0],
          listOp("list_item", [column(data), index], types.uint64, { faults: [describe] }),
          rows,
        );
      }),
  }),
  rowFunction({
    name: "list_slice",
    doc: "Each list's items from start up to stop.",
    args,
    signatures,
    options: sliceOptions,
    build: ([value], options) => sliced(value, options),
  }),
  vectorFunction({
    name: "list_flatten",
    doc: "The items of all lists that are not null, end to end.",
    args,
    signatures,
    options: optionsClass("ListFlattenOptions", {
      recursive: option.bool("Whether to flatten lists of lists too.", false),
    }),
    run([given], { recursive }) {
      let data = flattened(ready(columnArgument("list_flatten", given)));
      while (recursive && inClass(data.type, "list")) data = flattened(ready(data));
      return oneChunk(data);
    },
  }),
  vectorFunction({
    name: "list_parent_indices",
    doc: "For each item that list_flatten gives, the row of its list.",
    args,
    signatures: alike(1, "list", "map"),
    run([given]) {
      const data = columnArgument("list_parent_indices", given);
      const { offsets, items } = listItems(sourceOf(data), data.length, types.int64);
      return oneChunk(mapValues(converted(parentOf(offsets), types.int64), { length: items.length }));
    },
  }),
];
