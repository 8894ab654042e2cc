import type { ArrayData } from "../../arrow/data.js";
import { type DataType, types } from "../../arrow/type.js";
import type { Partition } from "../../primitives/hash/partition.js";
import { mapValues } from "../../primitives/map.js";
import { converted, nullUnless, valueOr } from "../../primitives/rows/basic-ops.js";
import { stepped } from "../../primitives/rows/positions.js";
import { apply, column, lookup, position, type RowExpr } from "../../primitives/rows/row-expr.js";
import { running } from "../../primitives/running.js";
import { permuted } from "../../primitives/scatter.js";
import { sortRows } from "../../primitives/sort/sort.js";
import type { Sorted } from "../../primitives/sort/sort-stored.js";
import type { Declaration } from "../declaration.js";
import { type OptionsOf, type OptionsSpec, option, optionsClass } from "../options.js";
import { alike } from "../type-class.js";
import { rowCall, windowFunction } from "../windows/declare.js";
import { keyOfColumn, ORDERED, overridingPlacement, sortKeysOption } from "./keys.js";

const rankOp = (name: string, type: DataType, ...args: RowExpr[]): RowExpr =>
  apply({ name, shader: "keys/ranks", heavy: name === "op_normal_quantile" }, args, type);

/** Ranks, as expressions over the places of the sorted order. Sorting leaves each group where it was. */
export class Places {
  #starts?: ArrayData;

  constructor(
    private readonly sorted: Sorted,
    private readonly partition: Partition,
  ) {}

  first(): RowExpr {
    return rankOp("op_rank_at", types.uint64, position, this.partition.start);
  }

  min(): RowExpr {
    return rankOp("op_rank_at", types.uint64, this.#runStart(), this.partition.start);
  }

  max(): RowExpr {
    return stepped(rankOp("op_rank_at", types.uint64, this.#runEnd(), this.partition.start), -1);
  }

  dense(): RowExpr {
    return converted(column(running("add", column(this.#runStarts()), types.uint32, this.partition)), types.uint64);
  }

  quantile(): RowExpr {
    return this.#fraction("op_rank_quantile", this.#runStart(), this.#runEnd());
  }

  normal(): RowExpr {
    const level = this.quantile();
    return rankOp(
      "op_normal_quantile",
      types.float64,
      level,
      rowCall("ln", [rankOp("op_nearer_tail", types.float64, level)]),
    );
  }

  percent(): RowExpr {
    return this.#fraction("op_percent_rank", this.#runStart());
  }

  cumulative(): RowExpr {
    return this.#fraction("op_cume_dist", this.#runEnd());
  }

  #fraction(name: string, ...run: RowExpr[]): RowExpr {
    return rankOp(name, types.float64, ...run, this.partition.start, this.partition.end);
  }

  #runStarts(): ArrayData {
    this.#starts ??= mapValues(this.sorted.startsRun(), { length: this.partition.length });
    return this.#starts;
  }

  #runStart(): RowExpr {
    const own = nullUnless(stepped(position, 0), column(this.#runStarts()));
    return column(running("max", own, types.uint32, { length: this.partition.length }));
  }

  #runEnd(): RowExpr {
    const next = stepped(position, 1);
    const own = nullUnless(next, valueOr(lookup(this.#runStarts(), next), true));
    return column(running("min", own, types.uint32, { length: this.partition.length, reversed: true }));
  }
}

const keyFields = { sortKeys: sortKeysOption([]), nullPlacement: overridingPlacement };
const keyOptions = optionsClass("RankQuantileOptions", keyFields);

function ranking<O extends OptionsOf<typeof keyOptions>>(
  name: string,
  doc: string,
  type: DataType,
  options: OptionsSpec<O>,
  method: (options: O) => keyof Places,
): Declaration {
  return windowFunction<O>({
    name,
    doc,
    args: ["input"],
    signatures: alike(1, ...ORDERED),
    options,
    rowType: () => type,
    perGroup([value], given, partition) {
      const key = keyOfColumn(value, given.sortKeys, given.nullPlacement);
      const groups = partition.groups ? [{ value: column(partition.groups.ids) }] : [];
      const sorted = sortRows([...groups, key], partition.length);
      return column(permuted(new Places(sorted, partition)[method(given)](), sorted.rows));
    },
  });
}

const fixed = (name: string, type: DataType, method: keyof Places, doc: string): Declaration =>
  ranking(name, doc, type, keyOptions, () => method);

export const ranks: Declaration[] = [
  ranking(
    "rank",
    "Each row's place in the sorted order, from 1. SQL's RANK is the tiebreaker min.",
    types.uint64,
    optionsClass("RankOptions", {
      ...keyFields,
      tiebreaker: option.choice("The rank that equal rows get.", ["min", "max", "first", "dense"], "first"),
    }),
    ({ tiebreaker }) => tiebreaker,
  ),
  fixed(
    "rank_quantile",
    types.float64,
    "quantile",
    "The share of rows before each in order, with half of those equal to it.",
  ),
  fixed(
    "rank_normal",
    types.float64,
    "normal",
    "The standard normal value whose quantile is each row's rank_quantile.",
  ),
  fixed("row_number", types.uint64, "first", "Each row's place in the stable sort, from 1, as SQL's ROW_NUMBER."),
  fixed(
    "dense_rank",
    types.uint64,
    "dense",
    "Each value's place among the distinct values, from 1, as SQL's DENSE_RANK.",
  ),
  fixed(
    "percent_rank",
    types.float64,
    "percent",
    "The share of the other rows that come before each, as SQL's PERCENT_RANK.",
  ),
  fixed(
    "cume_dist",
    types.float64,
    "cumulative",
    "The share of rows that come before each or equal it, as SQL's CUME_DIST.",
  ),
];
