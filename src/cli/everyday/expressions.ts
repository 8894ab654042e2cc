// The expressions that analysts write every day, on the types that they mostly have.

import { and, array, col, type Expr, lit, not, or, when } from "../../index.js";
import { DECIMALS, FLOATS, INTEGERS, NUMBERS, TEXTS, TIMES, TYPES } from "./samples.js";

/** Makes an expression of a column. One that the column's type does not allow is passed over. */
type Use = (value: Expr) => Expr;

const isOdd = col("bool");

/** Each method by name, with the same arguments. `SELF` stands for the column. */
const SELF = Symbol("the column");
const methods = (names: string, ...args: unknown[]): Use[] =>
  names.split(" ").map((name) => (value) => {
    const method = (value as unknown as Record<string, (...given: unknown[]) => Expr>)[name];
    return method.apply(
      value,
      args.map((arg) => (arg === SELF ? value : arg)),
    );
  });

const COMPARISONS = "eq ne gt ge lt le equal notEqual greater greaterEqual less lessEqual";
const ARITHMETIC = "add sub mul truediv floordiv divide modulo";
const MAIN_NUMBERS = ["int64", "int32", "float64", "float32", ...DECIMALS];

const ANY_TYPE: Use[] = [
  ...methods("isNull isValid"),
  ...methods(`${COMPARISONS} fillNull coalesce`, SELF),
  (value) => when(isOdd).then(value).otherwise(value),
  (value) => when(isOdd).then(value).when(not(isOdd)).then(value).otherwise(null),
  (value) => isOdd.ifElse(value, value),
];

const ANY_NUMBER: Use[] = [
  ...methods("gt add mul truediv fillNull", 2),
  ...methods("gt mul", 0.5),
  ...["int64", "int32", "float64"].flatMap((type) => methods("cast", type)),
  ...methods("isIn", [1, 2]),
  ...methods("isIn", [...Array(40).keys()]),
];

const MAIN_NUMBER: Use[] = [
  ...methods(ARITHMETIC, SELF),
  ...methods(ARITHMETIC, 2),
  ...["int64", "int32"].flatMap((other) => methods("add sub mul truediv", col(other))),
  ...methods("minElementWise maxElementWise", SELF),
  ...methods("abs negate sign round floor ceil sqrt ln log10 exp isNan isFinite"),
  ...methods("power round", 2),
  ...methods("clip replace", 1, 2),
  ...methods("cut", [1, 2]),
  ...["string", "float32", "bool", DECIMALS[0], "decimal256(76, 4)"].flatMap((type) => methods("cast", type)),
  (value) => value.cast("decimal256(76, 4)").cast(DECIMALS[0]),
  (value) => lit(1).sub(value).mul(value).mul(value),
];

const TEXT: Use[] = [
  ...methods(
    `${COMPARISONS} fillNull startsWith endsWith matchSubstring countSubstring findSubstring splitPattern`,
    "a",
  ),
  ...methods("replace", "a", "b"),
  ...methods("matchSubstringRegex", "a.*[0-9]"),
  ...["a%", "%a", "%a%", "%a%t%", "a_%"].flatMap((pattern) => methods("matchLike", pattern)),
  ...methods("matchSubstring", "a", { ignoreCase: true }),
  ...methods("isIn", ["a", "b"]),
  ...methods("isIn", [...Array(40).keys()].map(String)),
  // Polars' strings are views.
  (value) => value.isIn(array([...Array(40).keys()].map(String), "string_view")),
  ...methods("utf8Length binaryLength utf8Upper utf8Lower utf8TrimWhitespace dictionaryEncode"),
  ...methods("utf8SliceCodeunits", 0, 2),
  ...methods("replaceSubstring replaceSubstringRegex", "a", "b"),
  ...methods("binaryJoinElementWise", SELF, "-"),
  ...["string", "int64", "float64", "date32", "timestamp[us]"].flatMap((type) => methods("cast", type)),
  ...methods("strptime", { format: "%Y-%m-%d", unit: "us" }),
  (value) => when(isOdd).then(lit("a")).otherwise(value),
];

const TIME: Use[] = [
  ...methods("year quarter month day dayOfWeek dayOfYear isoWeek hour minute second"),
  ...methods("gt", "2000-01-01"),
  ...methods("sub daysBetween secondsBetween", SELF),
  ...["hour", "day", "week", "month", "year"].flatMap((unit) => methods("floorTemporal", { unit })),
  ...["1d", "1mo"].flatMap((by) => methods("offsetBy", by)),
  ...methods("strftime", "%Y-%m"),
  ...["date32", "timestamp[us]", "string"].flatMap((type) => methods("cast", type)),
];

const LOGIC: Use[] = [
  ...methods("and or andKleene orKleene xor", SELF),
  ...methods("invert"),
  ...["int64", "float64"].flatMap((type) => methods("cast", type)),
  (value) => or(and(value, value), not(value)),
  ...[1, 0.5, "a"].map((constant) => (value: Expr) => when(value).then(lit(constant)).otherwise(lit(constant))),
];

const on = (types: readonly string[], uses: readonly Use[]): (() => Expr)[] =>
  types.flatMap((type) => uses.map((use) => () => use(col(type))));

export const ROW_EXPRESSIONS: (() => Expr)[] = [
  ...on(TYPES, ANY_TYPE),
  ...on(NUMBERS, ANY_NUMBER),
  ...on(MAIN_NUMBERS, MAIN_NUMBER),
  ...on(TEXTS, TEXT),
  ...on(TIMES, TIME),
  ...on(["bool"], LOGIC),
];

export const AGGREGATES: (() => Expr)[] = [
  ...on(TYPES, methods("count min max first last nUnique")),
  ...on([...NUMBERS, "bool"], methods("sum mean")),
  ...on(["bool"], methods("any all")),
  // A decimal is summed in as many pieces as its precision needs.
  ...on(
    DECIMALS,
    [9, 28].map((digits) => (value) => value.cast(`decimal128(${digits}, 4)`).sum()),
  ),
  // A total's own arithmetic is on the widest type of its kind.
  ...on(MAIN_NUMBERS, [(value) => value.mul(value).sum().mul(0.5).truediv(value.count()).gt(value.sum())]),
  ...on(
    [INTEGERS[0], INTEGERS[1], ...FLOATS, DECIMALS[0]],
    [...methods("std var median"), ...methods("quantile", 0.9)],
  ),
  ...on(["float64", "int64"], methods("correlation", SELF)),
];

export const WINDOWS: (() => Expr)[] = on(
  ["int64", "int32", "float64"],
  [
    ...methods(
      "sum mean max rank rowNumber denseRank cumulativeSum cumSum cumMax cumCount fillNullForward pairwiseDiff",
    ),
    ...methods("shift rollingSum rollingMean rollingMin rollingMax", 2),
  ],
);
