// The rows that a chart draws, with a column for each of its channels.

import type { DataType } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { col, Expr } from "../../frame/expr.js";
import type { Aggregate, PlotKind } from "./options.js";
import { type Frame, grouped, type Queries, type Querying, type Row, release } from "./queries.js";
import { type Extent, type Scale, scaleOf } from "./scale.js";

/** One of the things that a chart shows of each row, such as its x or its colour. */
export interface Channel {
  readonly title: string;
  readonly type: DataType;
}

/** The chosen columns of a table or stream, under the fixed names of their channels. */
export interface Selection {
  readonly kind: PlotKind;
  readonly frame: Frame;
  readonly channels: Readonly<Record<string, Channel>>;
}

/** Checks names and types. The caller releases the frame. */
export function select(kind: PlotKind, source: Frame, columns: Record<string, unknown>): Selection {
  const expressions: Record<string, Expr> = {};
  const channels: Record<string, Channel> = {};
  for (const [field, given] of Object.entries(columns)) {
    if (typeof given !== "string" && !(given instanceof Expr)) {
      throw new BroadheadError(
        "type",
        `plot.${kind} takes the names of columns, or expressions. Its ${field} is neither.`,
      );
    }
    expressions[field] = typeof given === "string" ? col(given) : given;
    const alone = source.select(expressions[field]);
    const [{ name, type }] = alone.schema;
    release(alone);
    // An expression without an alias is named after a column that it reads, which would mislead on an axis.
    const text = String(expressions[field]);
    const unnamed = text !== String(col(name)) && text.includes(String(col(name)));
    channels[field] = { title: unnamed ? text.replace(/col\("([^"\\]*)"\)/g, "$1") : name, type };
  }
  return { kind, frame: source.select(expressions), channels };
}

export function scaleIn({ kind, channels }: Selection, field: string): Scale {
  return scaleOf(kind, channels[field].title, channels[field].type, col(field));
}

export const aggregateOf = (aggregate: Aggregate, field: string): Expr =>
  (col(field) as Record<Aggregate, () => Expr>)[aggregate]();

/** Verbs on it fuse, so it is never stored. */
export class Points {
  readonly frame: Frame;
  readonly channels: Selection["channels"];
  readonly #selection: Selection;
  readonly #axes: readonly string[];

  /** The `axes` become float64, and rows in which one of them is not finite are left out. */
  constructor(
    readonly queries: Queries,
    selection: Selection,
    axes: readonly string[],
    predicate?: Expr,
  ) {
    this.#selection = selection;
    this.#axes = axes;
    this.channels = selection.channels;
    const floats = Object.fromEntries(axes.map((axis) => [axis, this.scale(axis).values]));
    this.frame = queries.derive(
      selection.frame,
      ...(predicate ? [(rows: Frame) => rows.filter(predicate)] : []),
      ...(axes.length > 0 ? [(rows: Frame) => rows.withColumns(floats)] : []),
      ...axes.map((axis) => (rows: Frame) => rows.filter(col(axis).isFinite())),
    );
  }

  scale(field: string): Scale {
    return scaleIn(this.#selection, field);
  }

  /** The number of rows, and the extent of each axis. */
  *survey(): Querying<{ count: number; extents: Record<string, Extent> }> {
    const axes = this.#axes;
    const ends = axes.flatMap((axis) => [col(axis).min().alias(`${axis}Low`), col(axis).max().alias(`${axis}High`)]);
    const [row] = yield* this.queries.rows(this.frame, (rows) => rows.agg(ends, { count: col(axes[0]).count() }));
    const extents = Object.fromEntries(
      axes.map((axis): [string, Extent] => [axis, [row[`${axis}Low`], row[`${axis}High`]]]),
    );
    return { count: row.count, extents };
  }

  /** The rows with each category replaced by its code, and without those whose category is not shown. */
  coded(categories: object): Frame {
    const codes = Object.entries(categories).map(([field, { code }]): [string, Expr] => [field, code]);
    if (codes.length === 0) return this.frame;
    return this.queries.derive(
      this.frame,
      (rows) => rows.withColumns(Object.fromEntries(codes)),
      ...codes.map(
        ([field]) =>
          (rows: Frame) =>
            rows.filter(col(field).isValid()),
      ),
    );
  }

  /** The `values` for each combination of these categories and keys, in their order. */
  *grouped(categories: object, keys: Record<string, Expr>, values: Record<string, Expr>): Querying<Row[]> {
    const all = { ...Object.fromEntries(Object.keys(categories).map((field) => [field, col(field)])), ...keys };
    const names = Object.keys(all);
    const rows = yield* this.queries.rows(this.coded(categories), grouped(all, values));
    return rows.sort((a, b) => names.reduce((order, name) => order || a[name] - b[name], 0));
  }
}
