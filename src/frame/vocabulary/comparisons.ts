import { isFloating } from "../../arrow/type.js";
import { option } from "../../functions/options.js";
import type { Closed } from "../../functions/polars/time-windows.js";
import { macroTerm, type Term } from "../../plan/term.js";
import { type Argument, type Method, method, operand } from "./method.js";
import { alike, called, valueType } from "./terms.js";

export type { Closed };

/** Each gives null where either side is null. As in Polars, NaN equals NaN and is greater than every number. */
export interface Comparisons<Self> {
  /**
   * Whether it equals `other`. NaN equals NaN, and a null on either side gives null.
   * @example flights.filter(col("origin").eq("SFO"))
   */
  eq(other: Argument): Self;
  /**
   * Whether it differs from `other`. A null on either side gives null, so a filter drops that row.
   * @example flights.filter(col("origin").ne(col("destination")))
   */
  ne(other: Argument): Self;
  /**
   * Whether it is greater than `other`. NaN is greater than every number.
   * @example flights.filter(col("delay").gt(15))
   */
  gt(other: Argument): Self;
  /**
   * Whether it is greater than or equal to `other`. NaN is greater than every number.
   * @example flights.filter(col("delay").ge(0))
   */
  ge(other: Argument): Self;
  /**
   * Whether it is less than `other`.
   * @example flights.filter(col("distance").lt(500))
   */
  lt(other: Argument): Self;
  /**
   * Whether it is less than or equal to `other`.
   * @example flights.filter(col("delay").le(0))
   */
  le(other: Argument): Self;
  /**
   * Whether it lies between two bounds. A string names a column, so write text as `bh.lit("text")`.
   * @param options.closed Which bounds count as inside: "both" (the default), "left", "right" or "none".
   * @example flights.filter(col("delay").isBetween(0, 15, { closed: "left" }))
   */
  isBetween(lowerBound: Argument, upperBound: Argument, options?: Closed | { closed?: Closed }): Self;
  /**
   * Whether the condition is false. A null stays null.
   * @example flights.filter(col("origin").isIn(["SFO", "OAK"]).not())
   */
  not(): Self;
  /**
   * Whether it has a value.
   * @example flights.filter(col("delay").isNotNull())
   */
  isNotNull(): Self;
}

const ARROW_NAMES = {
  eq: "equal",
  ne: "not_equal",
  gt: "greater",
  ge: "greater_equal",
  lt: "less",
  le: "less_equal",
} as const;

export type Relation = keyof typeof ARROW_NAMES;

const not = (condition: Term): Term => called("invert", [condition]);
const mayBeNan = (term: Term): boolean => term.kind !== "literal" || Number.isNaN(term.value);

/** Beside a constant, these stay one comparison, whose range a file's statistics may rule out. */
function withNanGreatest(relation: Relation, x: Term, y: Term): Term {
  const [xIsNan, yIsNan] = [x, y].map((term) => called("not_equal", [term, term]));
  const less = (a: Term, b: Term, aIsNan: Term): Term => {
    if (!mayBeNan(b)) return called("less", [a, b]);
    const notAbove = not(called("greater_equal", [a, b]));
    return mayBeNan(a) ? called("and_not", [notAbove, aIsNan]) : notAbove;
  };
  if (relation === "lt") return less(x, y, xIsNan);
  if (relation === "gt") return less(y, x, yIsNan);
  if (relation === "ge") return mayBeNan(x) ? not(less(x, y, xIsNan)) : called("greater_equal", [x, y]);
  if (relation === "le") return mayBeNan(y) ? not(less(y, x, yIsNan)) : called("less_equal", [x, y]);
  if (!mayBeNan(x) || !mayBeNan(y)) return called(ARROW_NAMES[relation], [x, y]);
  const equal = called("or_kleene", [called("equal", [x, y]), called("and", [xIsNan, yIsNan])]);
  return relation === "eq" ? equal : not(equal);
}

export function compared(relation: Relation, left: Term, right: Term): Term {
  return macroTerm(relation, [left, right], (operands, typeOf) => {
    const [x, y] = alike(operands, typeOf);
    const plain = called(ARROW_NAMES[relation], [x, y]);
    // The error for operands that cannot be compared then names the comparison that was asked for.
    typeOf(plain);
    return [x, y].some((term) => isFloating(valueType(term, typeOf))) ? withNanGreatest(relation, x, y) : plain;
  });
}

function comparison(relation: Relation): Method {
  return method({ other: operand("The value to compare with.") }, (value, { other }) =>
    compared(relation, value, other),
  );
}

export const closedOption = (byDefault: Closed): ReturnType<typeof option.choice<Closed>> =>
  option.choice("Which ends belong to the interval.", ["both", "left", "right", "none"], byDefault);

export const comparisons: Record<keyof Comparisons<unknown>, Method> = {
  eq: comparison("eq"),
  ne: comparison("ne"),
  gt: comparison("gt"),
  ge: comparison("ge"),
  lt: comparison("lt"),
  le: comparison("le"),
  isBetween: method(
    {
      lowerBound: operand("The lower bound.", "name"),
      upperBound: operand("The upper bound.", "name"),
      closed: closedOption("both"),
    },
    (value, { lowerBound, upperBound, closed }) =>
      called("and_kleene", [
        compared(closed === "both" || closed === "left" ? "ge" : "gt", value, lowerBound),
        compared(closed === "both" || closed === "right" ? "le" : "lt", value, upperBound),
      ]),
  ),
  not: method({}, not),
  isNotNull: method({}, (value) => called("is_valid", [value])),
};
