// Picking items: from a list of constants, and from each row's own list.

import type { ChunkedData } from "../../arrow/data.js";
import { showValue } from "../../arrow/infer.js";
import { childFields, types } from "../../arrow/type.js";
import { sourceOf } from "../../primitives/columns/ready.js";
import { evaluate } from "../../primitives/evaluate.js";
import { gather } from "../../primitives/gather.js";
import { apply, column, decoded, materialised, parameter } from "../../primitives/rows/row-expr.js";
import { type Declaration, rowFunction } from "../declaration.js";
import { listOp } from "../nested/items.js";
import { promoted } from "../numbers/promote.js";
import { option, optionsClass } from "../options.js";

export const pick: Declaration = rowFunction({
  name: "pick",
  doc: "The value at each place among some constants, or null where the place is.",
  args: ["places"],
  signatures: [["int32"]],
  options: optionsClass("PickOptions", {
    values: option.other("The constants.", "Column", (values) => values as ChunkedData),
    dtype: option.type("The type that they are cast to."),
  }),
  build: ([places], { values, dtype }) =>
    materialised(dtype, (rows) =>
      gather(evaluate(promoted(decoded(sourceOf(values)), dtype, "replace"), values.length), places, rows),
    ),
});

export const requiredPlace: Declaration = rowFunction({
  name: "required_place",
  doc: "The places as they are. It is an error if a value that is not null has none.",
  args: ["values", "places"],
  signatures: [["any", "int32"]],
  build([value, places]) {
    const describe = ([found]: readonly unknown[]): string =>
      `replaceStrict: nothing replaces ${showValue(found)}. Add it, or give a default`;
    const op = { name: "op_required_place", shader: "core/recode", nulls: "handle", faults: [describe] } as const;
    return apply(op, [decoded(value), places], types.int32);
  },
});

export const listGet: Declaration = rowFunction({
  name: "list_get",
  doc: "Each list's item at an index, which counts from the end if it is negative.",
  args: ["lists", "index"],
  signatures: [["list", "integer"]],
  options: optionsClass("ListGetOptions", { nullOnOob: option.bool("Whether a list that is too short gives null.") }),
  build: ([lists, index], { nullOnOob }) =>
    materialised(childFields(lists.type)[0].type, (rows) => {
      const data = evaluate(lists, rows);
      const describe = ([list, at]: readonly unknown[]): string =>
        `listGet: a list of ${(list as unknown[]).length} items has no index ${at}. For a null instead, pass nullOnOob: true`;
      const args = [column(data), promoted(index, types.int64, "listGet"), parameter(!nullOnOob, types.bool)];
      const op = { nulls: "make", faults: [describe], faultKind: "index" } as const;
      return gather(data.children[0], listOp("list_get", args, types.uint64, op), rows);
    }),
});
