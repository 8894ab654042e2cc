// Running aggregates. One plan serves a whole column and groups alike, and all plans of a query share one pass.

import type { ArrayData } from "../arrow/data.js";
import { type DataType, types } from "../arrow/type.js";
import { narrowed } from "../primitives/columns/narrow.js";
import { evaluate } from "../primitives/evaluate.js";
import { gather } from "../primitives/gather.js";
import { accumulate, type GroupIds } from "../primitives/hash/accumulate.js";
import { MANY_ROWS } from "../primitives/hash/group-plain.js";
import { isPlainKey } from "../primitives/hash/keys.js";
import { type Fold, reduce } from "../primitives/reduce.js";
import { converted, isValid, nullUnless } from "../primitives/rows/basic-ops.js";
import { atRows, lower } from "../primitives/rows/lower.js";
import { column, exprNumbering, parameter, type RowExpr, word } from "../primitives/rows/row-expr.js";
import { RowProgram, type Rows } from "../primitives/rows/row-program.js";

/** A fold that counts the valid or the null values of an expression, which data without nulls makes needless. */
export interface CountFold extends Fold {
  readonly counted: RowExpr;
  /** For `any`, the total need only be zero or not as the count of valid values is. */
  readonly what: "valid" | "null" | "any";
}

export const countOfRows: Fold = { op: "add", value: parameter(1) };

/** A grouped pass holds the cells of all its folds at once, so a wide table's aggregates take several passes. */
const FOLDS_PER_PASS = 48;

export interface Aggregation {
  readonly type: DataType;
  /** What it needs of the shared pass over the rows. */
  readonly folds: readonly Fold[];
  /** Set if it cannot honour `rows.predicates`. Tables then apply their filters first. */
  readonly needsKeptRows?: boolean;
  /** The result, as an expression over the groups, from the folds' totals. It may run more passes. */
  finish(totals: readonly RowExpr[], groups: Groups): RowExpr;
  /** How to compute it batch by batch. Without this, a query keeps the rows until it has them all. */
  readonly split?: () => Split;
}

/** An aggregation in steps. They are always run with a grouping, which makes their float sums exact. */
export interface Split {
  /** Over the rows of a batch. */
  readonly states: readonly Aggregation[];
  /** Over rows of states, to give states again. */
  merge(states: readonly RowExpr[]): Aggregation[];
  /** Over rows of states, to give the result. */
  finish(states: readonly RowExpr[]): Aggregation;
  /** Set if the last bits of the result can depend on where the batches end. */
  readonly rounds?: boolean;
}

/** The rows being aggregated and how they are grouped. Without a grouping they are one group. */
export class Groups {
  readonly count: number;

  constructor(
    readonly rows: Rows,
    readonly grouping?: GroupIds,
  ) {
    this.count = grouping?.count ?? 1;
  }

  /** Each kept row's group, as uint32. */
  get ids(): RowExpr {
    return this.grouping?.ids ?? word(0);
  }

  /** One pass over the rows, in which equal folds are computed once. Each total is an expression over the groups. */
  fold(folds: readonly Fold[]): RowExpr[] {
    const distinct: Fold[] = [];
    const known = new Map<string, number>();
    const numberOf = exprNumbering();
    const places = folds.map((given) => {
      const fold = this.#simplified(given);
      if (!("op" in fold && "value" in fold)) return fold;
      const key = `${fold.op} ${numberOf(fold.value)} ${fold.also && numberOf(fold.also)}`;
      if (!known.has(key)) known.set(key, distinct.push(fold) - 1);
      return known.get(key) as number;
    });
    const { grouping, rows } = this;
    const totals: RowExpr[] = [];
    for (let first = 0; first < distinct.length; first += FOLDS_PER_PASS) {
      const some = distinct.slice(first, first + FOLDS_PER_PASS);
      totals.push(...(grouping ? accumulate(some, grouping, rows) : reduce(some, rows).map(column)));
    }
    return places.map((place) => (typeof place === "number" ? totals[place] : place));
  }

  /** An expression over the groups, as one over the rows: each row gets its group's value. */
  perRow(value: RowExpr): RowExpr {
    const values = evaluate(value, this.count);
    // A scalar is passed in the kernel's argument, so loops that use it vectorise.
    if (!this.grouping) return { kind: "scalar", type: values.type, data: values };
    return atRows(column(values), this.count, this.ids);
  }

  /** For each group, the value of an expression over the rows in the row given for it, or null where that is null. */
  valuesAt(value: RowExpr, row: RowExpr): RowExpr {
    const { length } = this.rows;
    const index = column(evaluate(converted(row, types.uint32), this.count));
    const within = (expr: RowExpr): RowExpr => nullUnless(atRows(expr, length, index), isValid(index));
    const node = lower(value, length);
    if (node.kind !== "column" && node.kind !== "lookup") return within(node);
    const picked = gather(node.data, node.kind === "column" ? index : within(node.args[0]), this.count);
    return column(narrowed(picked, value.type));
  }

  /** A column with a row for each group, for each aggregation. */
  aggregate(aggregations: readonly Aggregation[]): ArrayData[] {
    const wanted: Fold[] = [];
    for (const { folds } of aggregations) wanted.push(...folds);
    const totals = this.fold(wanted);
    let taken = 0;
    return aggregations.map(({ folds, finish }) => {
      taken += folds.length;
      return evaluate(finish(totals.slice(taken - folds.length, taken), this), this.count);
    });
  }

  /** A cheaper fold, or the total itself if it is known. */
  #simplified(given: Fold | CountFold): Fold | RowExpr {
    const { length, predicates } = this.rows;
    let fold: Fold = given;
    const whole = !this.grouping && !predicates?.length;
    // Of a whole column, a known count can save the launch that makes the result null.
    if ("counted" in given && (whole || length >= MANY_ROWS) && isPlainKey(given.counted.type)) {
      const program = new RowProgram({ length }, [given.counted]);
      if (program.output(0).nullable || program.faults) return given;
      if (given.what === "null") return parameter(0);
      // A group has at least one row.
      if (given.what === "any" && this.grouping) return parameter(1);
      fold = countOfRows;
    }
    return fold === countOfRows && whole ? parameter(length) : fold;
  }
}
