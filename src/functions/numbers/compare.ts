import { type DataType, isBytes, typeName, types } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { apply, type RowExpr } from "../../primitives/rows/row-expr.js";
import { type Declaration, rowFunction } from "../declaration.js";
import { zoneOf } from "../temporal/clock.js";
import { alike, inClass } from "../type-class.js";
import { alignedIn76Digits } from "./decimal-checked.js";
import { ALIGNED, decimalOperands, passes38Digits } from "./decimal-operands.js";
import { commonType, finestUnit, inCommonNumeric, meetAsDecimals, promoted, typesOf, withUnit } from "./promote.js";

const isTimestamp = ({ id }: DataType): boolean => id === "timestamp";

/** The arguments in types whose values compare as they are stored. */
export function comparable(caller: string, args: readonly RowExpr[], inTable = false): readonly RowExpr[] {
  const given = typesOf(args);
  if (isBytes(given[0])) return args;
  if (meetAsDecimals(given)) {
    return inTable && passes38Digits(args, ALIGNED)
      ? alignedIn76Digits(caller, args)
      : decimalOperands(caller, args, ALIGNED)[0];
  }
  if (inClass(given[0], "number")) return inCommonNumeric(args, caller);
  if (!given.every(isTimestamp)) return args.map((arg) => promoted(arg, commonType(caller, given), caller));
  if (Boolean(zoneOf(given[0])) !== Boolean(zoneOf(given[1]))) {
    // pyarrow's class depends on whether it had to look for a common unit.
    throw new BroadheadError(
      finestUnit([given[0]]) === finestUnit([given[1]]) ? "invalid" : "unsupported",
      `${caller}: Cannot compare timestamp with timezone to timestamp without timezone ` +
        `(${given.map(typeName).join(", ")}). Give both a zone with assume_timezone.`,
    );
  }
  return args.map((arg) => promoted(arg, withUnit(arg.type, finestUnit(given)), caller));
}

function comparison(name: string, relation: string): Declaration {
  const op = { name: `op_${name}`, shader: "core/compare" };
  return rowFunction({
    name,
    doc: `Whether x ${relation} y.`,
    args: ["x", "y"],
    signatures: alike(2, "number", "bool", "bytes", "instant", "time", "duration"),
    build: (args, _, inTable) => apply(op, comparable(name, args, inTable), types.bool),
  });
}

export const comparisons: Declaration[] = [
  comparison("equal", "=="),
  comparison("not_equal", "!="),
  comparison("less", "<"),
  comparison("less_equal", "<="),
  comparison("greater", ">"),
  comparison("greater_equal", ">="),
];
