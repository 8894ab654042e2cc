import type { ArrayData } from "../../arrow/data.js";
import { types } from "../../arrow/type.js";
import { stepped } from "../rows/positions.js";
import { apply, column, lookup, parameter, position, type RowExpr } from "../rows/row-expr.js";
import { type Grouping, group } from "./group.js";

const shader = "core/positions";

/** Each row's group, and where each group starts and then the length. Both are uint32. */
export interface GroupLayout {
  readonly ids: ArrayData;
  readonly offsets: ArrayData;
}

/** Rows that lie group after group. Without `groups`, they are all one. */
export class Partition {
  /** For each row, as uint32: the first row of its group, and the row after the last. */
  readonly start: RowExpr;
  readonly end: RowExpr;
  #grouping?: Grouping;

  constructor(
    readonly length: number,
    readonly groups?: GroupLayout,
  ) {
    this.start = groups ? lookup(groups.offsets, column(groups.ids)) : parameter(0, types.uint32);
    this.end = groups ? lookup(groups.offsets, stepped(column(groups.ids), 1)) : parameter(length, types.uint32);
  }

  /** For aggregates. */
  get grouping(): Grouping | undefined {
    this.#grouping ??= this.groups && group([column(this.groups.ids)], { length: this.length });
    return this.#grouping;
  }

  get isFirst(): RowExpr {
    return apply({ name: "op_same_row", shader }, [position, this.start], types.bool);
  }

  /** Where a running scan starts afresh. */
  get restarts(): RowExpr | undefined {
    return this.groups && this.isFirst;
  }

  /** The row number as uint64, or null if it lies outside each row's own group. */
  within(row: RowExpr): RowExpr {
    return apply({ name: "op_row_within", shader, nulls: "make" }, [row, this.start, this.end], types.uint64);
  }

  /** The row that many before each, within its group. */
  earlier(rows: number): RowExpr {
    return this.within(stepped(position, -Math.max(-this.length, Math.min(rows, this.length))));
  }
}
