// The verbs that drop and fill nulls. Both only write expressions.

import { isDate } from "node:util/types";
import { holdsExactly } from "../../arrow/build.js";
import { showValue } from "../../arrow/infer.js";
import {
  type DataType,
  field,
  isBytes,
  isDecimal,
  isFloating,
  isString,
  isTemporal,
  typeName,
  types,
} from "../../arrow/type.js";
import { BroadheadError, kindOf } from "../../errors.js";
import { option } from "../../functions/options.js";
import { inClass, type TypeClass } from "../../functions/type-class.js";
import type { PlanNode } from "../../plan/node.js";
import { type PlanColumn, planColumn, type Term } from "../../plan/term.js";
import { typeOf } from "../../plan/traits.js";
import { resolver } from "../../plan/verbs/resolve.js";
import { numbered } from "../../plan/verbs/rows.js";
import { computed, filtered, projected } from "../../plan/verbs/select.js";
import { called, constant, supertypeOf, valueTypeOf, widened } from "../../plan/verbs/terms.js";
import { toTerm } from "../operands.js";
import { columnsOf } from "../selectors.js";
import { columnsOption, readArguments } from "./arguments.js";

export function dropNulls(input: PlanNode, given: readonly unknown[]): PlanNode {
  const { subset } = readArguments("dropNulls", { subset: columnsOption("They are tested.") }, "subset", given);
  const tested = subset ? columnsOf(input.columns, subset) : input.columns;
  return filtered(
    input,
    tested.map((column) => called("is_valid", [column])),
  );
}

const STRATEGIES = ["forward", "backward", "min", "max", "mean", "zero", "one"] as const;
type Strategy = (typeof STRATEGIES)[number];

export interface FillNullOptions {
  /** The nearest value before (`forward`) or after (`backward`), the column's `min`, `max` or `mean`, `zero` or `one`. */
  readonly strategy?: Strategy;
  /** With `forward` or `backward`, the most nulls in a row that are filled. */
  readonly limit?: number;
}

/** A value fills the columns of its own kind. */
const KINDS: readonly TypeClass[] = ["number", "string", "binary", "bool", "date", "timestamp", "time", "duration"];

function filledWith(column: PlanColumn, value: Term): Term | undefined {
  const [own, given] = [column.field.type, typeOf(value)].map(valueTypeOf);
  if (own.id === "null") return value;
  const plain = value.kind === "literal" ? value.value : undefined;
  // JavaScript has one type for dates and timestamps.
  const isSameKind = isDate(plain)
    ? own.id === "timestamp" || (inClass(own, "date") && plain.getTime() % 86_400_000 === 0)
    : own.id === given.id || KINDS.some((kind) => inClass(own, kind) && inClass(given, kind));
  if (!isSameKind) return undefined;
  const fits = plain !== undefined && (isDate(plain) || isFloating(own) || isBytes(own) || holdsExactly(own, plain));
  if (fits) return called("coalesce", [widened(column, own), constant(plain, own)]);
  const type = supertypeOf([own, given]) ?? own;
  return called("coalesce", [widened(column, type), widened(value, type)]);
}

function byValue(input: PlanNode, given: unknown): (Term | undefined)[] {
  const value = resolver(input.columns)(toTerm(given));
  const terms = input.columns.map((column) => filledWith(column, value));
  if (terms.length === 0 || terms.some(Boolean)) return terms;
  const hint = STRATEGIES.includes(given as Strategy)
    ? ` For the strategy, write { strategy: ${showValue(given)} }.`
    : "";
  throw new BroadheadError("type", `fillNull: no column takes a value of type ${typeName(typeOf(value))}.${hint}`);
}

const asIntegers = (term: Term, type: DataType): Term =>
  called("cast", [term], { targetType: type.id === "date32" || type.id === "time32" ? types.int32 : types.int64 });

/** The mean in the column's own type, rounded towards zero. */
function meanOf(values: Term, type: DataType): Term {
  const convert = (term: Term, targetType: DataType): Term => called("cast", [term], { targetType, safe: false });
  if (!isTemporal(type)) return convert(called("mean", [values]), type);
  const ticks = asIntegers(values, type);
  return convert(convert(called("mean", [ticks]), typeOf(ticks)), type);
}

function byStatistic(column: PlanColumn, strategy: Exclude<Strategy, "forward" | "backward">): Term | undefined {
  const type = valueTypeOf(column.field.type);
  if (type.id === "null") return undefined;
  const values = widened(column, type);
  const fill = (): Term | undefined => {
    if (strategy === "min" || strategy === "max") return called(strategy, [values]);
    if (strategy === "mean") return inClass(type, "number") || isTemporal(type) ? meanOf(values, type) : undefined;
    const number = Number(strategy === "one");
    if (isString(type)) return number ? undefined : constant("", type);
    if (isDecimal(type)) return constant(String(number), type);
    const integer = constant(number, isTemporal(type) ? typeOf(asIntegers(values, type)) : types.int8);
    return called("cast", [integer], { targetType: type });
  };
  try {
    const value = fill();
    const term = value && called("coalesce", [values, value]);
    if (term && typeOf(term)) return term;
  } catch (error) {
    if (!kindOf(error)) throw error;
  }
  throw new BroadheadError(
    "type",
    `fillNull: the strategy "${strategy}" does not apply to ${JSON.stringify(column.field.name)}, which is ` +
      `${typeName(type)}. Select the other columns first, or fill each with withColumns.`,
  );
}

/** The nearest value in one direction, if it is at most `limit` rows away. `row` numbers the rows. */
function byNeighbour(column: PlanColumn, direction: "forward" | "backward", limit: number | null, row: Term): Term {
  const nearest = (term: Term): Term => called(`fill_null_${direction}`, [term]);
  if (limit === null) return nearest(column);
  const source = nearest(called("if_else", [called("is_valid", [column]), row, constant(null, types.uint64)]));
  const distance = called("subtract", direction === "forward" ? [row, source] : [source, row]);
  const isNear = called("less_equal", [distance, constant(limit, types.uint64)]);
  return called("if_else", [isNear, nearest(column), column]);
}

export function fillNull(input: PlanNode, given: readonly unknown[]): PlanNode {
  const fields = {
    value: option.optional(option.other<unknown>("It takes the place of nulls.", "a value", (value) => value)),
    strategy: option.optional(option.choice("It says what takes the place of nulls.", STRATEGIES)),
    limit: option.optional(option.count("It is the most nulls in a row that are filled.")),
  };
  const { value, strategy, limit } = readArguments("fillNull", fields, ["value", "strategy", "limit"], given);
  if ((value === null) === (strategy === null))
    throw new BroadheadError(
      "invalid",
      'fillNull takes either a value or a strategy, such as { strategy: "forward" }.',
    );
  const isByNeighbour = strategy === "forward" || strategy === "backward";
  if (limit !== null && !isByNeighbour)
    throw new BroadheadError("invalid", 'fillNull takes a limit only with the strategy "forward" or "backward".');

  const row = planColumn(field("row", types.uint64));
  const terms =
    strategy === null
      ? byValue(input, value)
      : input.columns.map((each) =>
          isByNeighbour ? byNeighbour(each, strategy, limit, row) : byStatistic(each, strategy),
        );
  return projected(
    limit === null ? input : numbered(input, row, 0),
    input.columns.map((column, i) => (terms[i] ? computed(column.field.name, terms[i]) : column)),
  );
}
