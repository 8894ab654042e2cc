// Exact order statistics. A whole column's come from a radix select.

import { type ArrayData, arrayData, type Datum, oneChunk } from "../../arrow/data.js";
import { widthOf } from "../../arrow/layout.js";
import { type DataType, field, isDecimal, isInteger, types } from "../../arrow/type.js";
import { toValues } from "../../arrow/values.js";
import { DataBuffer } from "../../device/buffer.js";
import { currentDevice } from "../../device/current.js";
import { Shader } from "../../device/shader.js";
import { BroadheadError } from "../../errors.js";
import { evaluate } from "../../primitives/evaluate.js";
import { gather } from "../../primitives/gather.js";
import { FEW_ROWS } from "../../primitives/grid.js";
import { mapValues } from "../../primitives/map.js";
import { converted, nullUnless } from "../../primitives/rows/basic-ops.js";
import { ctypeOf } from "../../primitives/rows/ctype.js";
import { scaled, stepped } from "../../primitives/rows/positions.js";
import { apply, column, lookup, parameter, position, type RowExpr, table } from "../../primitives/rows/row-expr.js";
import { RowProgram } from "../../primitives/rows/row-program.js";
import { scan } from "../../primitives/scan.js";
import { type PlaceFinder, placeFinder } from "../../primitives/sort/radix-select.js";
import { sortRows } from "../../primitives/sort/sort.js";
import { type AggregateOptions, aggregateOptions, countOf } from "../aggregates/nulls.js";
import { type Aggregation, countOfRows, Groups } from "../aggregation.js";
import { aggregateFunctions, type Declaration, groupedFunction, vectorFunction } from "../declaration.js";
import { option, optionsClass } from "../options.js";
import { alike } from "../type-class.js";
import { rowCall, windowFunction } from "../windows/declare.js";
import { rowsArgument } from "./keys.js";

const shader = "aggregates/quantiles";
const INTERPOLATIONS = ["linear", "lower", "higher", "nearest", "midpoint"] as const;
/** As in rows/aggregates/quantiles.metal. */
const METHODS = [...INTERPOLATIONS, "centroid"] as const;
type Method = (typeof METHODS)[number];

interface Wanted extends AggregateOptions {
  readonly q: readonly number[];
  readonly method: Method;
}

const picksValue = (method: Method): boolean => method === "lower" || method === "higher" || method === "nearest";
const isPlainNumber = (type: DataType): boolean => isInteger(type) || type.id === "float32" || type.id === "float64";
const typeOf = (type: DataType, method: Method): DataType => (picksValue(method) ? type : types.float64);

/** For each group: its values that are not NaN, or 0 if the options leave it no result; and the rows before its own. */
function countsOf(
  value: RowExpr,
  groups: Groups,
  { skipNulls, minCount }: Wanted,
  known: PlaceFinder["counts"],
): [ArrayData, ArrayData | undefined] {
  const ordered = nullUnless(value, apply({ name: "op_is_ordered", shader: "keys/order" }, [value], types.bool));
  const [count, valid, rows] = known
    ? [parameter(known.ordered), parameter(known.valid), parameter(groups.rows.length)]
    : groups.fold([countOf("valid", ordered), countOf("valid", value), countOfRows]);
  const args = [count, valid, rows, parameter(minCount), parameter(skipNulls, types.bool)];
  const length = groups.count;
  const usable = mapValues(apply({ name: "op_usable_count", shader }, args, types.uint64), { length });
  return [usable, groups.grouping && scan(evaluate(rows, length), types.uint64).offsets];
}

/** The rows at these places of the order by group and then by value. */
function rowsInGroups(value: RowExpr, { ids, rows }: Groups, places: readonly ArrayData[]): RowExpr[] {
  const sorted = sortRows([{ value: ids }, { value }], rows.length).rows;
  return places.map((place) => lookup(sorted, column(place)));
}

function rowsInColumn(finder: PlaceFinder, places: readonly ArrayData[]): RowExpr[] {
  const wanted = places.flatMap(toValues).flatMap((place) => (place === null ? [] : [Number(place)]));
  // The one group has a place for every level, or for none.
  if (wanted.length === 0) return places.map(column);
  const found = Uint32Array.from(finder.rowsAt(wanted));
  const data = arrayData(types.uint32, found.length, [DataBuffer.of(found)]);
  return places.map(({ length }, n) => lookup(data, stepped(position, n * length)));
}

/** Each level takes a few passes of its own. */
const FEW_LEVELS = 8;

function quantilesOfFew(values: ArrayData, { q, method, skipNulls, minCount }: Wanted): ArrayData {
  const type = typeOf(values.type, method);
  const options = { types: { Stored: ctypeOf(type) }, constants: { FEW_ROWS, PICKS_VALUE: picksValue(method) } };
  const kernels = new Shader(
    "cpu/quantiles_of_few",
    options,
    new RowProgram({ length: values.length }, [column(values)]),
  );
  const [results, validity] = [DataBuffer.allocate(q.length * widthOf(type)), DataBuffer.allocate(4)];
  kernels.run("quantiles", 1, {
    levels: DataBuffer.of(Float64Array.from(q)),
    results,
    validity,
    least: minCount,
    skip_nulls: skipNulls,
    method: METHODS.indexOf(method),
    count: q.length,
    rows: values.length,
  });
  return arrayData(type, q.length, [results], validity);
}

/** A row for each group and level, with the levels of a group together. */
export function quantilesOf(given: RowExpr, groups: Groups, wanted: Wanted): ArrayData {
  const values = evaluate(given, groups.rows.length);
  const isFew = values.length <= FEW_ROWS && wanted.q.length <= FEW_LEVELS && currentDevice().form === "cpu";
  if (isFew && !groups.grouping && isPlainNumber(values.type)) return quantilesOfFew(values, wanted);
  const finder = groups.grouping ? undefined : placeFinder(column(values), values.length, wanted.q);
  const [counts, starts] = countsOf(column(values), groups, wanted, finder?.counts);
  const length = groups.count * wanted.q.length;
  const levels = parameter(wanted.q.length, types.uint32);
  const bits = DataBuffer.of(Float64Array.from(wanted.q));
  const group = apply({ name: "op_group_of_output", shader }, [position, levels], types.uint32);
  const level = apply(
    { name: "op_level_of_output", shader },
    [table("ulong", () => bits), position, levels],
    types.float64,
  );
  const where = [lookup(counts, group), level, parameter(METHODS.indexOf(wanted.method), types.uint32)];

  const places = (picksValue(wanted.method) ? [false] : [false, true]).map((upper) => {
    const args = [...where, starts ? lookup(starts, group) : parameter(0), parameter(upper, types.bool)];
    return mapValues(apply({ name: "op_quantile_place", shader, nulls: "make", heavy: true }, args, types.uint64), {
      length,
    });
  });
  const rows = finder ? rowsInColumn(finder, places) : rowsInGroups(column(values), groups, places);
  const valuesIn = (row: RowExpr): ArrayData => gather(values, column(mapValues(row, { length })), length);
  if (picksValue(wanted.method)) return valuesIn(rows[0]);
  const floats = rows.map((row) => {
    // The usual type needs no conversion, and so no kernel of its own.
    if (values.type.id === "float64") return lookup(values, row);
    const end = column(valuesIn(row));
    const float = isDecimal(end.type)
      ? rowCall("cast", [end], { targetType: types.float64 })
      : converted(end, types.float64);
    return column(evaluate(float, length));
  });
  return mapValues(apply({ name: "op_interpolated", shader, heavy: true }, [...floats, ...where], types.float64), {
    length,
  });
}

function ofColumn(name: string, input: Datum, wanted: Wanted): Datum {
  const [value, length] = rowsArgument(name, input);
  return oneChunk(quantilesOf(value, new Groups({ length }), wanted));
}

/** One value for each group, or a fixed-size list with one for each level. */
function ofGroups(value: RowExpr, wanted: Wanted, inLists = wanted.q.length > 1): Aggregation {
  const item = typeOf(value.type, wanted.method);
  const type: DataType = inLists ? { id: "fixed_size_list", item: field("item", item), size: wanted.q.length } : item;
  return {
    type,
    folds: [],
    needsKeptRows: true,
    finish(_, groups) {
      const results = quantilesOf(value, groups, wanted);
      return column(inLists ? arrayData(type, groups.count, [], undefined, [results]) : results);
    },
  };
}

export function checkedLevels(name: string, q: readonly number[]): readonly number[] {
  if (q.length === 0) throw new BroadheadError("invalid", `${name} requires at least one quantile.`);
  const bad = q.find((level) => !(level >= 0 && level <= 1));
  if (bad === undefined) return q;
  throw new BroadheadError("invalid", `${name}: Quantile must be between 0 and 1, not ${bad}.`);
}

export function readLevels(given: unknown): readonly number[] | undefined {
  const levels: unknown[] = ArrayBuffer.isView(given) ? Array.from(given as Float64Array) : [given].flat();
  return levels.every((level) => typeof level === "number" || typeof level === "bigint")
    ? levels.map(Number)
    : undefined;
}

const q = option.other("The levels, from 0 to 1.", "number | readonly number[]", readLevels, [0.5]);
const nullRules = { ...aggregateOptions.fields, minCount: { ...aggregateOptions.fields.minCount, default: 0 } };
const onNumbers = { args: ["array"], signatures: alike(1, "numeric", "decimal") };

const quantileOptions = optionsClass("QuantileOptions", {
  q,
  interpolation: option.choice("What to give when a level falls between two values.", INTERPOLATIONS, "linear"),
  ...nullRules,
});

const digestOptions = optionsClass("TDigestOptions", {
  q,
  delta: option.count("Accepted for pyarrow's sake. Nothing is compressed.", 100),
  bufferSize: option.count("Accepted for pyarrow's sake.", 500),
  ...nullRules,
});

const winsorize = windowFunction({
  ...onNumbers,
  name: "winsorize",
  doc: "The values, with those outside two quantiles moved to them. Nulls and NaNs stay, and do not count.",
  options: optionsClass("WinsorizeOptions", {
    lowerLimit: option.number("The level of the lower quantile."),
    upperLimit: option.number("The level of the upper quantile."),
  }),
  rowType([type], { lowerLimit, upperLimit }) {
    if (lowerLimit >= 0 && lowerLimit <= upperLimit && upperLimit <= 1) return type;
    const given = `${lowerLimit} and ${upperLimit}`;
    throw new BroadheadError("invalid", `winsorize limits must be between 0 and 1, the lower first, not ${given}.`);
  },
  perGroup([given], { lowerLimit, upperLimit }, { length, grouping }) {
    const value = column(evaluate(given, length));
    const wanted: Wanted = { q: [lowerLimit, upperLimit], method: "nearest", skipNulls: true, minCount: 0 };
    const bounds = quantilesOf(value, new Groups({ length }, grouping), wanted);
    const own = [0, 1].map((n) => lookup(bounds, grouping ? stepped(scaled(grouping.ids, 2), n) : parameter(n)));
    return apply({ name: "op_clamped", shader: "keys/order", nulls: "handle" }, [value, ...own], value.type);
  },
});

export const quantiles: Declaration[] = [
  vectorFunction({
    ...onNumbers,
    name: "quantile",
    doc: "The exact quantile at each level. Nulls and NaNs do not count.",
    options: quantileOptions,
    run: ([input], given) =>
      ofColumn("quantile", input, { ...given, q: checkedLevels("quantile", given.q), method: given.interpolation }),
  }),
  groupedFunction({
    ...onNumbers,
    name: "hash_quantile",
    doc: "The exact quantile of each group, or for several levels a list of them. Nulls and NaNs do not count.",
    options: quantileOptions,
    plan: ([value], given) =>
      ofGroups(value, { ...given, q: checkedLevels("quantile", given.q), method: given.interpolation }),
  }),
  ...["median", "approximate_median"].flatMap((name) =>
    aggregateFunctions({
      ...onNumbers,
      name,
      doc: "The exact median. Nulls and NaNs do not count.",
      costsLike: "quantile",
      options: aggregateOptions,
      anyOrder: true,
      plan: ([value], given) => ofGroups(value, { ...given, q: [0.5], method: "linear" }),
    }),
  ),
  vectorFunction({
    ...onNumbers,
    name: "tdigest",
    doc: "The quantile at each level of a t-digest that keeps every value, and so has no error.",
    options: digestOptions,
    run: ([input], given) => ofColumn("tdigest", input, { ...given, method: "centroid" }),
  }),
  groupedFunction({
    ...onNumbers,
    name: "hash_tdigest",
    doc: "For each group, a list of the quantiles of a t-digest that keeps every value, and so has no error.",
    options: digestOptions,
    plan: ([value], given) => ofGroups(value, { ...given, method: "centroid" }, true),
  }),
  winsorize,
];
