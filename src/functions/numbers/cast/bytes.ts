// Casts among strings and binaries. The bytes stay where they are unless the layouts differ in more than offsets.

import { type ArrayData, arrayData, retyped } from "../../../arrow/data.js";
import { layoutOf, widthOf } from "../../../arrow/layout.js";
import { type DataType, isString, typeName, types } from "../../../arrow/type.js";
import { BroadheadError } from "../../../errors.js";
import { mapValues } from "../../../primitives/map.js";
import { copyBytes } from "../../../primitives/map-bytes.js";
import { converted } from "../../../primitives/rows/basic-ops.js";
import { apply, column, parameter, type RowExpr } from "../../../primitives/rows/row-expr.js";
import { materialisedFrom } from "../operands.js";
import { requireOfRows } from "./checks.js";
import type { CastRules } from "./rules.js";
import { validityFromStart } from "./validity.js";

function inLayoutOf(data: ArrayData, to: DataType): ArrayData {
  const [kind, width] = [layoutOf(data.type).kind, widthOf(data.type)];
  if (kind === layoutOf(to).kind && width === widthOf(to)) return retyped(data, to);
  if (kind !== "bytes" || layoutOf(to).kind !== "bytes" || width > widthOf(to) || data.length === 0) {
    return copyBytes(apply({ name: "op_identity", shader: "core/basic" }, [column(data)], to), data.length);
  }
  const length = data.length + 1;
  const offsets = { ...arrayData(types.int32, length, [data.buffers[0]]), offset: data.offset };
  const wide = mapValues(converted(column(offsets), types.int64), { length });
  return arrayData(to, data.length, [wide.buffers[0], data.buffers[1]], validityFromStart(data));
}

export function castBytes(value: RowExpr, to: DataType, { caller, allowInvalidUtf8 }: CastRules): RowExpr {
  const from = value.type;
  const uneven = `${caller}: Failed casting from ${typeName(from)} to ${typeName(to)}: widths must match`;
  if (from.id === "fixed_size_binary" && to.id === from.id) throw new BroadheadError("invalid", `${uneven}.`);
  return materialisedFrom(value, to, (data) => {
    if (isString(to) && !isString(from) && !allowInvalidUtf8) {
      requireOfRows("utf8", [column(data)], data.length, () => `${caller}: Invalid UTF8 payload`);
    }
    if (to.id === "fixed_size_binary")
      requireOfRows("size", [column(data), parameter(to.width)], data.length, () => uneven);
    return inLayoutOf(data, to);
  });
}
