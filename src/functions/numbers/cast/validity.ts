import { type ArrayData, arrayData } from "../../../arrow/data.js";
import { types } from "../../../arrow/type.js";
import type { DataBuffer } from "../../../device/buffer.js";
import { mapValues } from "../../../primitives/map.js";
import { nullsOf } from "../../../primitives/rows/accessors.js";
import { isValid } from "../../../primitives/rows/basic-ops.js";
import { column } from "../../../primitives/rows/row-expr.js";

/** The data's validity bitmap, for a result whose offset is 0. */
export function validityFromStart(data: ArrayData): DataBuffer | undefined {
  const { length, offset } = data;
  const validity = nullsOf(data);
  if (!validity || offset === 0) return validity;
  return mapValues(isValid(column({ ...arrayData(types.bool, length, [validity], validity), offset })), { length })
    .buffers[0];
}
