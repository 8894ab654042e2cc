import type { ArrayData } from "../../arrow/data.js";
import { types } from "../../arrow/type.js";
import { gather } from "../gather.js";
import { mapValues } from "../map.js";
import { converted } from "../rows/basic-ops.js";
import { keepCodes } from "../rows/codes.js";
import { column } from "../rows/row-expr.js";

/** The plain values of a dictionary of strings at offset 0, with its codes kept beside them; see rows/codes.ts. */
export function decodedWithCodes({ dictionary, ...encoded }: ArrayData): ArrayData {
  const values = dictionary as ArrayData;
  const wide = { ...encoded, type: types.uint32 };
  const codes = values.length <= 256 ? mapValues(converted(column(wide), types.uint8), wide) : wide;
  const plain = { ...gather(values, column(codes), codes.length), nullCount: encoded.nullCount };
  keepCodes({ plain, codes, values });
  return plain;
}
