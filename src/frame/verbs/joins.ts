// The arguments of `joinAsof` and `joinWhere`.

import { isRecord, showValue } from "../../arrow/infer.js";
import { NANOSECONDS } from "../../arrow/scalar-text.js";
import { type DataType, isFloating, isInteger, isTemporal, typeName } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { option } from "../../functions/options.js";
import { ASOF_STRATEGIES, type AsofRules } from "../../functions/sets/asof-table.js";
import { tickOf } from "../../functions/temporal/clock.js";
import { JOIN_KINDS, type JoinKind, type PlanNode } from "../../plan/node.js";
import type { Term } from "../../plan/term.js";
import { joinedAsof } from "../../plan/verbs/asof.js";
import { joined } from "../../plan/verbs/join.js";
import { called } from "../../plan/verbs/terms.js";
import type { Expr } from "../expr.js";
import { type Names, readNames } from "../join-options.js";
import { isOutput, toTerm } from "../operands.js";
import type { OrderOptions } from "../ordering.js";
import { keyOption, readArguments } from "./arguments.js";
import { type Length, lengthOption, partsOfLength } from "./intervals.js";

export interface JoinAsofOptions {
  /** The ordered key, if both tables have it under this name. */
  readonly on?: string | Expr;
  readonly leftOn?: string | Expr;
  readonly rightOn?: string | Expr;
  /** Columns that must be equal for two rows to match, if both tables have them under these names. */
  readonly by?: Names;
  readonly byLeft?: Names;
  readonly byRight?: Names;
  /** The last row at or before the key (`backward`, the default), the first at or after it (`forward`), or the `nearest`. */
  readonly strategy?: AsofRules["strategy"];
  /** The greatest distance between keys that match: a number, or for times text such as "90m". */
  readonly tolerance?: Length;
  /** False passes over rows with an equal key. */
  readonly allowExactMatches?: boolean;
  /** False keeps the right table's key even if the left table's has the same name. */
  readonly coalesce?: boolean;
  /** Added to the name of a right column that the left table has too. `_right` by default. */
  readonly suffix?: string;
}

const suffix = option.string("It renames right columns.", "_right");

function toleranceOf(given: Length, type: DataType): number | bigint {
  const refuse = (reason: string): never => {
    throw new BroadheadError("invalid", `joinAsof: tolerance cannot be ${showValue(given)}. ${reason}`);
  };
  if (typeof given === "string" ? given.startsWith("-") : !(given >= 0)) refuse("It must be 0 or more.");
  if (isFloating(type))
    return typeof given === "string" ? refuse("The keys are floats, so write a number.") : Number(given);
  if (!isInteger(type) && !isTemporal(type)) refuse(`Keys of type ${typeName(type)} take none. Cast them to float64.`);
  if (isInteger(type) && typeof given === "number") return BigInt(Math.floor(Math.min(given, 2 ** 64)));
  const [months, days, rest] = partsOfLength("joinAsof: tolerance", given, type);
  if (months > 0n) refuse('A month has no fixed length. Write it in days, as in "30d".');
  return isInteger(type) ? rest : (days * NANOSECONDS.day + rest) / tickOf(type);
}

/** An option that is given either once for both tables, or once for each. */
function forEachSide<T>(names: readonly string[], [both, left, right]: readonly (T | null)[]): [T, T] | undefined {
  if (both !== null && left === null && right === null) return [both, both];
  if (both === null && left !== null && right !== null) return [left, right];
  if (both === null && left === null && right === null) return undefined;
  throw new BroadheadError("invalid", `joinAsof takes either ${names[0]}, or both ${names[1]} and ${names[2]}.`);
}

export function joinAsof(left: PlanNode, right: PlanNode, given: readonly unknown[]): PlanNode {
  const key = option.optional(keyOption("It is the ordered key."));
  const names = option.optional(option.other("They must be equal.", "a name or an array of names", readNames));
  const fields = {
    ...{ on: key, leftOn: key, rightOn: key, by: names, byLeft: names, byRight: names, suffix },
    strategy: option.choice("It says on which side of a key to look.", ASOF_STRATEGIES, "backward"),
    tolerance: option.optional(lengthOption("It is the greatest distance between keys that match.")),
    allowExactMatches: option.bool("It says whether equal keys match.", true),
    coalesce: option.bool("It says whether keys of one name become one column.", true),
  };
  const options = readArguments("joinAsof", fields, ["on"], given);
  const on = forEachSide(["on", "leftOn", "rightOn"], [options.on, options.leftOn, options.rightOn]);
  if (!on) throw new BroadheadError("invalid", "joinAsof needs its key: either on, or both leftOn and rightOn.");
  const [byLeft, byRight] = forEachSide(["by", "byLeft", "byRight"], [options.by, options.byLeft, options.byRight]) ?? [
    [],
    [],
  ];
  if (byLeft.length !== byRight.length)
    throw new BroadheadError(
      "invalid",
      `joinAsof got ${byLeft.length} names in byLeft but ${byRight.length} in byRight.`,
    );
  const { strategy, tolerance, coalesce } = options;
  return joinedAsof(left, right, {
    leftOn: toTerm(on[0]),
    rightOn: toTerm(on[1]),
    byLeft,
    byRight,
    strategy,
    takesEqual: options.allowExactMatches,
    toleranceFor: (type) => (tolerance === null ? undefined : toleranceOf(tolerance, type)),
    suffix: options.suffix,
    coalesce,
  });
}

export interface JoinWhereOptions extends OrderOptions {
  /** Which rows without a match are kept, as for `join`. `inner` by default. */
  readonly how?: JoinKind;
  /** Added to the name of a right column that the left table has too. `_right` by default. */
  readonly suffix?: string;
}

export function joinWhere(left: PlanNode, right: PlanNode, given: readonly unknown[]): PlanNode {
  const fields = {
    how: option.choice("It says which rows to keep.", JOIN_KINDS, "inner"),
    suffix,
    maintainOrder: option.bool("It says whether the rows must come in the promised order.", true),
  };
  const end = isRecord(given.at(-1)) ? -1 : given.length;
  const { maintainOrder, ...options } = readArguments("joinWhere", fields, [], given.slice(end));
  const conditions = given
    .slice(0, end)
    .flat()
    .map((condition): Term => {
      if (isOutput(condition)) return toTerm(condition);
      throw new BroadheadError(
        "type",
        `joinWhere takes conditions such as col("a").lt(col("b")), not ${showValue(condition)}.`,
      );
    });
  if (conditions.length === 0)
    throw new BroadheadError("invalid", 'joinWhere needs a condition. To pair all rows, use join with how: "cross".');
  const where = conditions.reduce((all, condition) => called("and_kleene", [all, condition]));
  return joined(left, right, { leftOn: [], rightOn: [], where, ordered: maintainOrder, ...options });
}
