// Casts between dates, times, timestamps and durations.

import { widthOf } from "../../../arrow/layout.js";
import { NANOSECONDS } from "../../../arrow/scalar-text.js";
import { type DataType, integerType, isTemporal, typeName, types } from "../../../arrow/type.js";
import { ctypeOf } from "../../../primitives/rows/ctype.js";
import { apply, type RowExpr, retype } from "../../../primitives/rows/row-expr.js";
import { tickOf, zoneOffset } from "../../temporal/clock.js";
import { inClass } from "../../type-class.js";
import type { Describe } from "../operands.js";
import { type CastRules, castContext, unsupportedCast } from "./rules.js";

const shader = "numbers/cast";

/** The integers that a temporal expression stores. */
export function ticksOf(value: RowExpr): RowExpr {
  return retype(value, integerType(widthOf(value.type), true));
}

/** Ticks of `tick` nanoseconds, which came from `from`, in the unit of `to`. */
function inUnit(ticks: RowExpr, tick: bigint, from: DataType, to: DataType, rules: CastRules): RowExpr {
  const finer = tickOf(to) <= tick;
  const factor = finer ? tick / tickOf(to) : tickOf(to) / tick;
  if (factor === 1n && widthOf(ticks.type) === widthOf(to)) return retype(ticks, to);
  const op = {
    name: finer ? "op_to_finer_unit" : "op_to_coarser_unit",
    shader,
    templates: [ctypeOf(to), `${factor}l`],
  };
  const cannotOverflow = widthOf(ticks.type) === 4 && widthOf(to) === 8 && factor <= 2n ** 32n;
  if (finer ? rules.allowTimeOverflow || cannotOverflow : rules.allowTimeTruncate) return apply(op, [ticks], to);
  const outcome = finer ? "would result in out of bounds timestamp" : "would lose data";
  const describe: Describe = ([x]) =>
    `${castContext(to, rules)} Casting from ${typeName(from)} to ${typeName(to)} ${outcome}: ${x}`;
  return apply({ ...op, name: `${op.name}_checked`, faults: [describe] }, [ticks], to);
}

/** The date or the time of day that a clock in the timestamp's zone shows. */
function partOfTimestamp(value: RowExpr, to: DataType, rules: CastRules): RowExpr {
  const tick = tickOf(value.type);
  const isDate = inClass(to, "date");
  const op = { name: isDate ? "op_whole_days" : "op_ticks_of_day", shader, templates: [`${NANOSECONDS.day / tick}l`] };
  const part = apply(op, [value, zoneOffset(value)], types.int64);
  return inUnit(part, isDate ? NANOSECONDS.day : tick, value.type, to, { ...rules, allowTimeOverflow: true });
}

export function castTemporal(value: RowExpr, to: DataType, rules: CastRules): RowExpr {
  const from = value.type;
  if (!isTemporal(from) || !isTemporal(to)) {
    const [temporal, other] = isTemporal(from) ? [from, to] : [to, from];
    const stored = integerType(widthOf(temporal), true);
    if (other.id === stored.id) return retype(value, to);
    throw unsupportedCast(from, to, rules, `Go through ${stored.id}.`);
  }
  if (from.id === "timestamp" && (inClass(to, "date") || inClass(to, "time"))) return partOfTimestamp(value, to, rules);
  if (!(["instant", "time", "duration"] as const).some((kind) => inClass(from, kind) && inClass(to, kind))) {
    throw unsupportedCast(from, to, rules);
  }
  return inUnit(ticksOf(value), tickOf(from), from, to, rules);
}
