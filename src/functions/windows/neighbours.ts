// Functions that take each row's result from another row.

import { type DecimalType, isDecimal, types } from "../../arrow/type.js";
import { evaluate } from "../../primitives/evaluate.js";
import { gather } from "../../primitives/gather.js";
import { isValid, nullUnless } from "../../primitives/rows/basic-ops.js";
import { stepped } from "../../primitives/rows/positions.js";
import { column, lookup, placeholder, position, type RowExpr, retype } from "../../primitives/rows/row-expr.js";
import { running } from "../../primitives/running.js";
import type { Declaration } from "../declaration.js";
import { option, optionsClass } from "../options.js";
import { alike } from "../type-class.js";
import { eitherOf, rowCall, valueAs, valueOption, windowFunction } from "./declare.js";

function pairwiseDiff(suffix: string, note: string): Declaration {
  const subtract = `subtract${suffix}`;
  const difference = (x: RowExpr, y: RowExpr): RowExpr => {
    const { type } = x;
    if (!isDecimal(type) || type.scale >= 0) return rowCall(subtract, [x, y]);
    // Subtraction refuses a negative scale, but with equal scales it needs only the digits.
    const digits = rowCall(
      subtract,
      [x, y].map((value) => retype(value, { ...type, scale: 0 })),
    );
    return retype(digits, { ...(digits.type as DecimalType), scale: type.scale });
  };
  return windowFunction({
    name: `pairwise_diff${suffix}`,
    doc: `Each value less the one a period before it. ${note}`,
    args: ["input"],
    signatures: alike(1, "numeric", "temporal", "decimal", "null"),
    options: optionsClass("PairwiseOptions", {
      period: { ...option.integer("How many rows back, or if negative, ahead.", 1), serializedAs: "periods" },
    }),
    rowType: ([type]) => (type.id === "null" ? type : difference(placeholder(type), placeholder(type)).type),
    perGroup([value], { period }, partition) {
      if (value.type.id === "null") return value;
      const data = evaluate(value, partition.length);
      return difference(column(data), lookup(data, partition.earlier(period)));
    },
  });
}

const shift = windowFunction({
  name: "shift",
  doc: "The value some rows before each row, or with negative periods, after it.",
  args: ["values"],
  signatures: [["any"]],
  options: optionsClass("ShiftOptions", {
    periods: option.integer("How many rows back, or if negative, ahead.", 1),
    fillValue: valueOption("The value of the rows that have no such row. Default: null."),
  }),
  rowType: ([type]) => type,
  perGroup([value], { periods, fillValue }, partition) {
    const source = partition.earlier(periods);
    const moved = column(gather(evaluate(value, partition.length), source, partition.length));
    return fillValue === null ? moved : eitherOf(isValid(source), moved, valueAs(fillValue, value.type));
  },
});

function fillNull(direction: "forward" | "backward"): Declaration {
  const reversed = direction === "backward";
  return windowFunction({
    name: `fill_null_${direction}`,
    doc: `The values, with each null replaced by the nearest value ${reversed ? "after" : "before"} it, if there is one.`,
    args: ["values"],
    signatures: [["any"]],
    rowType: ([type]) => type,
    perGroup([value], _, partition) {
      const { length } = partition;
      const data = evaluate(value, length);
      // Where there is no value, a maximum is 0 and a minimum 2^32 - 1. So for the maximum, rows count from 1.
      const step = reversed ? 0 : 1;
      const valid = evaluate(rowCall("is_valid", [column(data)]), length);
      const own = nullUnless(stepped(position, step), column(valid));
      const nearest = running(reversed ? "min" : "max", own, types.uint32, { length, reversed });
      return column(gather(data, partition.within(stepped(column(nearest), -step)), length));
    },
  });
}

export const neighbours: Declaration[] = [
  pairwiseDiff("", "Integers wrap on overflow."),
  pairwiseDiff("_checked", "Integer overflow is an error."),
  shift,
  fillNull("forward"),
  fillNull("backward"),
];
