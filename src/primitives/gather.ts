// Gather: rows of a column, picked by an index expression. It is a map of a lookup, so the index fuses into it.
// In layouts that have children, the rows wanted from a parent become rows wanted from each child.

import { type ArrayData, arrayData, checkRows, sliceArray } from "../arrow/data.js";
import { layoutOf, widthOf } from "../arrow/layout.js";
import { type DataType, integerType, storageOf, structOf, types, type UnionType } from "../arrow/type.js";
import { integerHolding, offsetsHolding, withChildren } from "../arrow/widen.js";
import { at } from "../device/arguments.js";
import { DataBuffer } from "../device/buffer.js";
import { BroadheadError } from "../errors.js";
import { checked } from "./columns/checked.js";
import { FlatSelection, maskOf } from "./compact-flat.js";
import { listItems, partOfList } from "./list-items.js";
import { mapValues, visit } from "./map.js";
import { copyBytes } from "./map-bytes.js";
import { moveSlots, slotWidth } from "./move-slots.js";
import { nullsOf } from "./rows/accessors.js";
import { converted, isValid, nullUnless, valueOr } from "./rows/basic-ops.js";
import { ctypeOf } from "./rows/ctype.js";
import { raiseFaults } from "./rows/faults.js";
import { lower } from "./rows/lower.js";
import { apply, column, lookup, parameter, position, type RowExpr, table } from "./rows/row-expr.js";

const shader = "core/take";

type Parts = Partial<Pick<ArrayData, "type" | "buffers" | "children">>;

const uint = (name: string, ...args: RowExpr[]): RowExpr => apply({ name, shader }, args, types.uint32);

/** One of an array's own buffers, as a column without nulls. */
function bufferOf({ offset, length, buffers }: ArrayData, buffer: number, type: DataType): ArrayData {
  return { ...arrayData(type, length, [buffers[buffer]]), offset };
}

function takeLists(data: ArrayData, index: RowExpr, rows: number): Parts {
  const { offsets, items } = listItems(lookup(data, index), rows, integerType(widthOf(data.type), true));
  const type = offsetsHolding(data.type, items.length);
  return { type, buffers: offsets.buffers, children: [gather(data.children[0], column(items), items.length)] };
}

/** The child is shared. */
function takeListViews(data: ArrayData, index: RowExpr, rows: number): Parts {
  const offsetType = integerType(widthOf(data.type), true);
  const buffers = ["op_taken_start", "op_taken_size"].map(
    (name) => mapValues(converted(partOfList(name, lookup(data, index)), offsetType), { length: rows }).buffers[0],
  );
  return { buffers, children: data.children };
}

function takeFixedLists(data: ArrayData, indices: ArrayData, size: number): Parts {
  checkRows(indices.length * size, "The lists' child");
  const each = parameter(size, types.uint32);
  // Whatever lies under a null list is taken too, so that a child without nulls gains none.
  const list = lookup({ ...data, validity: undefined }, lookup(indices, uint("op_fixed_parent", position, each)));
  return { children: [gather(data.children[0], uint("op_fixed_item", list, position, each), indices.length * size)] };
}

function takeAlongside(data: ArrayData, index: RowExpr, rows: number): ArrayData[] {
  return data.children.map((child) => gather(sliceArray(child, data.offset, data.length), index, rows));
}

/** A union has no nulls of its own, so a null index takes a null of the first member that allows one. */
function takeUnions(data: ArrayData, index: RowExpr, rows: number): Parts {
  const type = storageOf(data.type) as UnionType;
  if (rows > 0 && type.codes.length === 0) throw new BroadheadError("invalid", "A union without members has no rows.");
  const forNull =
    type.codes[
      Math.max(
        0,
        type.fields.findIndex(({ nullable }) => nullable),
      )
    ] ?? 0;
  const codes = mapValues(valueOr(lookup(bufferOf(data, 0, types.int8), index), forNull), { length: rows });
  if (type.id === "sparse_union") return { buffers: codes.buffers, children: takeAlongside(data, index, rows) };

  const sources = mapValues(lookup(bufferOf(data, 1, types.int32), index), { length: rows });
  let offsets = arrayData(types.int32, rows, [DataBuffer.filled(rows * 4, 0)]);
  const children = type.codes.map((code, member) => {
    const isMember = apply({ name: "op_has_code", shader }, [column(codes), parameter(code, types.int8)], types.bool);
    const selection = new FlatSelection(maskOf({ length: rows, predicates: [isMember] }), rows);
    offsetsHolding(type, selection.count);
    if (selection.count > 0) {
      const ranks = [selection.mask, selection.starts].map((buffer) => table("uint", () => buffer));
      const args = [isMember, ...ranks, position, column(offsets)];
      offsets = mapValues(apply({ name: "op_member_offset", shader, guarded: true }, args, types.int32), {
        length: rows,
      });
    }
    return gather(data.children[member], column(selection.applyWithRoom(sources, selection.count)), selection.count);
  });
  return { buffers: [codes.buffers[0], offsets.buffers[0]], children };
}

/** Neighbours that come from one run stay one run. */
function takeRuns(data: ArrayData, indices: ArrayData, rows: number): Parts {
  const [ends, values] = data.children;
  const endTable = table(ctypeOf(ends.type), () => at(ends.buffers[0], ends.offset * widthOf(ends.type)));
  const args = [endTable, parameter(ends.length), parameter(data.offset), column(indices)];
  const found = apply({ name: "op_find_run", shader: "core/basic", heavy: true }, args, types.uint64);
  const runs = mapValues(valueOr(converted(found, types.uint32), ends.length), { length: rows });
  const next = lookup(runs, uint("op_next_row", position));
  const isLast = apply({ name: "op_ends_run", shader, nulls: "absorb" }, [column(runs), next], types.bool);
  const lasts = new FlatSelection(maskOf({ length: rows, predicates: [isLast] }), rows);
  const last = column(lasts.indices());
  const end = converted(uint("op_next_row", last), integerHolding(ends.type, rows));
  const run = nullUnless(lookup(runs, last), isValid(lookup(indices, last)));
  const newEnds = { ...mapValues(end, { length: lasts.count }), nullCount: 0 };
  return { children: [newEnds, gather(values, run, lasts.count)] };
}

function takeParts(data: ArrayData, indices: ArrayData): Parts {
  const layout = layoutOf(data.type);
  const [index, rows] = [column(indices), indices.length];
  switch (layout.kind) {
    case "list":
      return takeLists(data, index, rows);
    case "list_view":
      return takeListViews(data, index, rows);
    case "fixed_list":
      return takeFixedLists(data, indices, layout.size);
    case "struct":
      return { children: takeAlongside(data, index, rows) };
    case "run_end":
      return takeRuns(data, indices, rows);
    default:
      return takeUnions(data, index, rows);
  }
}

/** `gather` for the layouts that have children. Offsets and run ends are widened if the result needs it. */
function takeNested(data: ArrayData, index: RowExpr, rows: number): ArrayData {
  // Evaluated once for all the children, and as one type, so that their kernels are compiled once.
  const node = lower(converted(index, types.uint32), rows);
  const indices = node.kind === "column" ? node.data : mapValues(node, { length: rows });
  const { kind } = layoutOf(data.type);
  const hasNulls = kind !== "run_end" && !kind.endsWith("union") && (nullsOf(data) ?? nullsOf(indices)) !== undefined;
  // Read as a struct, every layout's validity takes the same kernel.
  const bare = { ...data, type: structOf({}), buffers: [], children: [], foreign: false };
  const validity = hasNulls
    ? mapValues(isValid(lookup(bare, column(indices))), { length: rows }).buffers[0]
    : undefined;
  const { type = data.type, buffers = [], children = [] } = takeParts(data, sliceArray(indices, 0, rows));
  return arrayData(withChildren(type, children), rows, buffers, validity, children);
}

/** Row `index` of the data, for each of `rows` rows: null where the index is. See `checkedIndex` for users' indices. */
export function gather(source: ArrayData, index: RowExpr, rows: number): ArrayData {
  const data = checked(source);
  if (slotWidth(data) > 0) return moveSlots(data, (slots) => mapValues(lookup(slots, index), { length: rows }));
  if (ctypeOf(data.type) === "Bytes") return copyBytes(lookup(data, index), rows);
  const { kind } = layoutOf(data.type);
  if (kind === "bits") return mapValues(lookup(data, index), { length: rows });
  if (kind !== "null") return takeNested(data, index, rows);
  raiseFaults(visit(index, { length: rows }));
  return arrayData(data.type, rows, []);
}
