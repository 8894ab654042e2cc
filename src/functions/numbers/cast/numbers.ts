// Casts between bools, integers and floats.

import { widthOf } from "../../../arrow/layout.js";
import { type DataType, isFloating, isInteger, isSigned, typeName, types } from "../../../arrow/type.js";
import { converted } from "../../../primitives/rows/basic-ops.js";
import { ctypeOf } from "../../../primitives/rows/ctype.js";
import { apply, parameter, type RowExpr } from "../../../primitives/rows/row-expr.js";
import { type Describe, rangeOf } from "../operands.js";
import { type CastRules, castContext } from "./rules.js";

const shader = "numbers/cast";

/** A float16 as a float32, which is how functions compute with it. Other values are returned as they are. */
export function withoutFloat16(value: RowExpr): RowExpr {
  return value.type.id === "float16" ? apply({ name: "op_from_float16", shader }, [value], types.float32) : value;
}

/** The integers that the cast accepts, unless that is all of them. */
function acceptedRange(from: DataType, to: DataType, rules: CastRules): [bigint, bigint] | undefined {
  if (to.id === "bool" || (isInteger(to) ? rules.allowIntOverflow : rules.allowFloatTruncate)) return undefined;
  const exact = to.id === "float32" ? 2n ** 24n : 2n ** 53n;
  const [lowest, highest] = isInteger(to) ? rangeOf(to) : [isSigned(from) ? -exact : 0n, exact];
  const [least, greatest] = rangeOf(from);
  if (lowest <= least && greatest <= highest) return undefined;
  return [lowest > least ? lowest : least, highest < greatest ? highest : greatest];
}

function fromInteger(value: RowExpr, to: DataType, rules: CastRules): RowExpr {
  const range = acceptedRange(value.type, to, rules);
  if (!range) return converted(value, to);
  const [lowest, highest] = range;
  const describe: Describe = ([x]) =>
    `${castContext(to, rules)} Integer value ${x} not in range: ${lowest} to ${highest}`;
  const op = { name: "op_cast_in_range", shader, templates: [ctypeOf(to)], faults: [describe] };
  return apply(op, [value, parameter(lowest, types.int64), parameter(highest)], to);
}

function floatToInteger(value: RowExpr, to: DataType, rules: CastRules): RowExpr {
  const templates = [ctypeOf(to)];
  if (rules.allowFloatTruncate) return apply({ name: "op_cast_saturating", shader, templates }, [value], to);
  const describe: Describe = ([x]) =>
    `${castContext(to, rules)} Float value ${x} was truncated converting to ${typeName(to)}`;
  return apply({ name: "op_cast_whole", shader, templates, faults: [describe] }, [value], to);
}

export function castNumber(given: RowExpr, to: DataType, rules: CastRules): RowExpr {
  if (given.type.id === to.id) return given;
  const value = withoutFloat16(given);
  if (to.id === "float16") {
    const wide = widthOf(value.type) < 4 ? types.float32 : types.float64;
    const float = isFloating(value.type) ? value : castNumber(value, wide, rules);
    return apply({ name: "op_to_float16", shader }, [float], to);
  }
  if (isInteger(value.type)) return fromInteger(value, to, rules);
  return isFloating(value.type) && isInteger(to) ? floatToInteger(value, to, rules) : converted(value, to);
}
