// Joining and repeating.

import { layoutOf, widthOf } from "../../arrow/layout.js";
import { childFields, type DataType, isBytes, isString, types } from "../../arrow/type.js";
import { at } from "../../device/arguments.js";
import { ready } from "../../primitives/columns/ready.js";
import { evaluate } from "../../primitives/evaluate.js";
import { copyBytes, writtenBytes } from "../../primitives/map-bytes.js";
import { bitmapStart, nullsOf } from "../../primitives/rows/accessors.js";
import { converted } from "../../primitives/rows/basic-ops.js";
import { apply, column, materialised, parameter, type RowExpr, table } from "../../primitives/rows/row-expr.js";
import { type Declaration, rowFunction } from "../declaration.js";
import { noKernel } from "../dispatch.js";
import { option, optionsClass } from "../options.js";
import { alike } from "../type-class.js";
import { bytesOption, bytesParameter, flag } from "./operands.js";

const shader = "text/reshape_text";

/** Of strings or of binaries: the large layout if any has it, or else the first's. */
const widestOf = (given: readonly DataType[]): DataType => given.find((type) => widthOf(type) === 8) ?? given[0];

const joinElementWise = rowFunction({
  name: "binary_join_element_wise",
  doc: "Each row's strings end to end, with the last argument between them.",
  args: ["*strings"],
  signatures: alike(1, "string", "binary"),
  options: optionsClass("JoinOptions", {
    nullHandling: option.choice(
      "Whether a null makes the result null, is left out, or is replaced.",
      ["emit_null", "skip", "replace"],
      "emit_null",
    ),
    nullReplacement: bytesOption("What replaces a null.", ""),
  }),
  build(args, { nullHandling, nullReplacement }) {
    if (args.length === 0) throw noKernel("binary_join_element_wise", [], "It needs at least a separator.");
    const pack = { name: "op_join_parts", shader, nulls: "handle" } as const;
    const parts = apply(pack, [flag(nullHandling === "emit_null"), ...args], types.null, `JoinParts<${args.length}>`);
    const operands = [parts, flag(nullHandling === "skip"), bytesParameter(Buffer.from(nullReplacement))];
    return writtenBytes({ name: "op_join_row", shader }, operands, widestOf(args.map(({ type }) => type)));
  },
});

const join = rowFunction({
  name: "binary_join",
  doc: "Each list's strings end to end, with the separator between them. A null among them makes the result null.",
  args: ["strings", "separator"],
  signatures: [
    ["list", "string"],
    ["list", "binary"],
  ],
  build([lists, separator]) {
    const [{ type }] = childFields(lists.type);
    if (!isBytes(type) || type.id === "fixed_size_binary" || isString(type) !== isString(separator.type)) {
      throw noKernel(
        "binary_join",
        [lists.type, separator.type],
        "Items and separator must both be strings, or both binaries.",
      );
    }
    return materialised(type, (rows) => {
      const data = evaluate(lists, rows);
      const given = ready(data.children[0]);
      const flatten = (): RowExpr =>
        apply({ name: "op_identity", shader: "core/basic" }, [column(given)], types.large_binary);
      const items = layoutOf(type).kind === "bytes" ? given : copyBytes(flatten(), given.length);
      const width = widthOf(items.type);
      const nulls = [table("uchar", () => bitmapStart(nullsOf(items), items)), parameter(items.offset % 8)];
      const whole = apply(
        { name: "op_without_null_items", shader, nulls: "make", guarded: true },
        [column(data), ...nulls],
        data.type,
      );
      const buffers = [
        table(width === 8 ? "long" : "int", () => at(items.buffers[0], items.offset * width)),
        table("uchar", () => items.buffers[1]),
      ];
      return evaluate(writtenBytes({ name: "op_join_list", shader }, [whole, separator, ...buffers], type), rows);
    });
  },
});

const repeat = rowFunction({
  name: "binary_repeat",
  doc: "Each string repeated so many times.",
  args: ["strings", "num_repeats"],
  signatures: [
    ["string", "integer"],
    ["binary", "integer"],
  ],
  build([value, times]) {
    const faults = [
      ([, count]: readonly unknown[]) => `binary_repeat: Repeat count must be a non-negative integer, not ${count}`,
      ([, count]: readonly unknown[]) => `binary_repeat: ${count} repeats would pass the limit of 4 GiB for one string`,
    ];
    return writtenBytes({ name: "op_repeat", shader, faults }, [value, converted(times, types.int64)], value.type);
  },
});

export const joins: Declaration[] = [joinElementWise, join, repeat];
