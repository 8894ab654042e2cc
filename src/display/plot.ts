// Plots. The engine aggregates first, so a plot's size does not grow with its table's.

import { fromValues } from "../arrow/build.js";
import { formatValues } from "../arrow/format.js";
import { isDecimal, isFloating, isInteger, isTemporal } from "../arrow/type.js";
import { BroadheadError } from "../errors.js";
import { col, type Expr } from "../frame/expr.js";
import type { Table } from "../frame/table.js";
import { Bins, type Scale, scaleOf } from "./plot-scale.js";
import { along, Plot, type PlotOptions } from "./plot-spec.js";

/** Up to this many rows, a line or a scatter plot shows every one. */
const MOST_POINTS = 1000;
const LINE_BINS = 400;
const GRID = { x: 50, y: 30 };
const AGGREGATES = ["sum", "mean", "min", "max"] as const;
const ROWS = { title: "rows", temporal: false };

export interface HistogramOptions extends PlotOptions {
  /** About how many bins there may be. Their edges are round numbers, so there are often fewer. Default: 60. */
  readonly bins?: number;
  /** Leaves out the values below the first number and above the second. */
  readonly range?: readonly [number | Date, number | Date];
}

export interface BarOptions extends PlotOptions {
  /** How the rows of one category are merged. Default: "sum". */
  readonly aggregate?: (typeof AGGREGATES)[number];
  /** Of more categories than this, the largest are shown. Default: 30. */
  readonly limit?: number;
}

type Row = Record<string, number>;

const counted = (count: number): string => count.toLocaleString("en-US");

function checkCount(name: string, value: number): void {
  if (!Number.isInteger(value) || value < 1 || value > MOST_POINTS) {
    throw new BroadheadError(
      "invalid",
      `A plot's ${name} must be a whole number from 1 to ${MOST_POINTS}, not ${value}.`,
    );
  }
}

/** Reads a small table of numbers, and frees it. */
function rowsOf(table: Table): Row[] {
  const rows = table.toArray().map((row) => Object.entries(row).map(([name, value]) => [name, Number(value)]));
  table.dispose();
  return rows.map((row) => Object.fromEntries(row));
}

/** The rows that can be drawn, with a column for each axis. Verbs on it fuse, so it is never stored. */
class Points {
  readonly table: Table;
  readonly count: number;
  readonly #extent: Row;

  constructor(
    source: Table,
    readonly scales: Record<string, Scale>,
    condition?: Expr,
  ) {
    const axes = Object.keys(scales);
    const finite = axes.map((axis) => col(axis).isFinite()).reduce((a, b) => a.and(b));
    using selected = source.select(Object.fromEntries(axes.map((axis) => [axis, scales[axis].values])));
    this.table = selected.filter(condition ? finite.and(condition) : finite);
    const ends = axes.flatMap((axis) => [col(axis).min().alias(`${axis}Low`), col(axis).max().alias(`${axis}High`)]);
    [this.#extent] = rowsOf(this.table.agg(ends, { count: col("x").count() }));
    this.count = this.#extent.count;
  }

  bins(axis: string, most: number): Bins {
    return new Bins(this.scales[axis], this.#extent[`${axis}Low`], this.#extent[`${axis}High`], most);
  }

  /** Aggregates for each combination of keys. */
  grouped(keys: Record<string, Expr>, values: Record<string, Expr>): Row[] {
    return rowsOf(this.table.groupBy(keys).agg(values));
  }

  [Symbol.dispose](): void {
    this.table.dispose();
  }
}

/** Draws the columns of a table. Nulls, NaNs and infinities are left out. */
export class TablePlots {
  readonly #table: Table;

  constructor(table: Table) {
    this.#table = table;
  }

  #scale(plot: string, name: string): Scale {
    if (typeof name !== "string") throw new BroadheadError("type", `plot.${plot} takes the names of columns.`);
    using selected = this.#table.select(name);
    return scaleOf(plot, name, selected.schema[0].type);
  }

  /** How many rows fall in each bin of a column of numbers or times. */
  histogram(x: string, options: HistogramOptions = {}): Plot {
    const { bins: most = 60, range } = options;
    checkCount("bins", most);
    const [low, high] = Array.from(range ?? [], Number);
    if (range && !(low <= high)) throw new BroadheadError("invalid", "A plot's range must be [least, greatest].");
    const scale = this.#scale("histogram", x);
    using points = new Points(
      this.#table,
      { x: scale },
      range && col("x").greaterEqual(low).and(col("x").lessEqual(high)),
    );
    const bins = points.bins("x", most);
    const values = points
      .grouped({ bin: bins.indexOf(col("x")) }, { rows: col("x").count() })
      .sort((a, b) => a.bin - b.bin)
      .map(({ bin, rows }) => ({ from: bins.edge(bin), to: bins.edge(bin + 1), rows }));
    // The top of a range belongs to the bin below it, or it would look like a dip.
    const [before, last] = values.slice(-2);
    if (last && last.from === high && before.to === high) before.rows += values.splice(-1)[0].rows;
    const encoding = {
      x: along("from", scale),
      x2: { field: "to" },
      y: along("rows", ROWS, true),
      y2: { datum: 0 },
    };
    const summary = `Histogram of ${x}: ${counted(points.count)} rows in ${values.length} bins`;
    return new Plot(summary, values, { mark: { type: "rect", xOffset: 0.5, x2Offset: -0.5 }, encoding }, options);
  }

  /** A bar for each value of `x`: the sum or another aggregate of `y`, or without `y` the number of rows. */
  bar(x: string, y?: string | BarOptions, options: BarOptions = typeof y === "object" ? y : {}): Plot {
    const { aggregate = "sum", limit = 30 } = options;
    checkCount("limit", limit);
    if (!AGGREGATES.includes(aggregate)) {
      throw new BroadheadError(
        "invalid",
        `A plot's aggregate must be one of ${AGGREGATES.join(", ")}, not ${aggregate}.`,
      );
    }
    const scale = typeof y === "string" ? this.#scale("bar", y) : undefined;
    using named = this.#table.select({ category: col(x), ...(scale && { y: scale.values }) });
    using drawn = scale ? named.filter(col("y").isFinite()) : named.select("category");
    const rows = col("category").count({ mode: "all" });
    using groups = drawn.groupBy("category").agg({ value: scale ? col("y")[aggregate]() : rows, rows });
    const total = groups.numRows;
    // A table that has one row for each category keeps the order that its maker gave it.
    const merged = rowsOf(groups.agg(col("rows").max()))[0].rows > 1;
    const { type } = groups.schema[0];
    const ordered = isInteger(type) || isFloating(type) || isDecimal(type) || isTemporal(type);
    using ranked = total > limit || merged ? groups.sort("value", { descending: true }) : groups.slice();
    using kept = ranked.head(limit);
    using shown = ordered && merged ? kept.sort("category") : kept.slice();

    const bars = shown.toArray();
    const categories = bars.map(({ category }) => category);
    const labels = formatValues(fromValues(categories, type)).map((label) => (label ?? "null").slice(0, 200));
    const values = bars.map(({ value }, bar) => ({ bar, label: labels[bar], value: Number(value) }));
    const title = scale && merged ? `${aggregate} of ${scale.title}` : (scale ?? ROWS).title;
    const wide = Math.max(0, ...labels.map(({ length }) => length)) * labels.length > 70;
    // Bars go by number, and a scale turns that into the label: a null and the text "null" stay two bars.
    const axis = { title: x, labelExpr: "labels[datum.value]", labelAngle: wide ? -45 : 0 };
    const marks = {
      params: [{ name: "labels", value: labels }],
      mark: "bar",
      encoding: {
        x: { field: "bar", type: "ordinal", axis },
        y: along("value", { title, temporal: scale?.temporal ?? false }, true),
        tooltip: [{ field: "label" }, { field: "value", type: "quantitative" }],
      },
    };
    const note = total > limit ? `The ${limit} largest of ${counted(total)}` : undefined;
    return new Plot(`Bar chart of ${title} by ${x}: ${values.length} bars`, values, marks, options, note);
  }

  /** `y` along `x`. Rows that share an `x`, or lie too close to tell apart, show as their mean inside their range. */
  line(x: string, y: string, options: PlotOptions = {}): Plot {
    const scales = { x: this.#scale("line", x), y: this.#scale("line", y) };
    using points = new Points(this.#table, scales);
    const key = points.count > MOST_POINTS ? points.bins("x", LINE_BINS).indexOf(col("x")) : col("x");
    const values = points
      .grouped({ key }, { x: col("x").mean(), y: col("y").mean(), min: col("y").min(), max: col("y").max() })
      .sort((a, b) => a.key - b.key)
      .map(({ x, y, min, max }) => ({ x, y, min, max }));
    const merged = values.length < points.count;
    const band = {
      mark: { type: "area", opacity: 0.2 },
      encoding: { y: along("min", scales.y), y2: { field: "max" } },
    };
    const line = { mark: { type: "line", point: values.length <= 50 }, encoding: { y: along("y", scales.y) } };
    const marks = { encoding: { x: along("x", scales.x) }, layer: merged ? [band, line] : [line] };
    const note = merged ? `Mean and range of ${counted(points.count)} rows` : undefined;
    return new Plot(`Line of ${y} by ${x}: ${values.length} points`, values, marks, options, note);
  }

  /** A point for each row. Many rows show as a grid, shaded by the number of rows in each cell. */
  scatter(x: string, y: string, options: PlotOptions = {}): Plot {
    const scales = { x: this.#scale("scatter", x), y: this.#scale("scatter", y) };
    using points = new Points(this.#table, scales);
    const summary = `Scatter plot of ${y} against ${x}: ${counted(points.count)} rows`;
    const encoding = { x: along("x", scales.x), y: along("y", scales.y) };
    if (points.count <= MOST_POINTS) {
      return new Plot(summary, rowsOf(points.table.slice()), { mark: "circle", encoding }, options);
    }
    const [across, up] = [points.bins("x", GRID.x), points.bins("y", GRID.y)];
    const values = points.grouped({ i: across.indexOf(col("x")), j: up.indexOf(col("y")) }, { rows: col("x").count() });
    // Cells travel as two small numbers each, and the browser works out their edges.
    const edges = (axis: string, index: string, bins: Bins): Record<string, string>[] => [
      { as: axis, calculate: `${bins.edge(0)} + datum.${index} * ${bins.step}` },
      { as: `${axis}2`, calculate: `datum.${axis} + ${bins.step}` },
    ];
    const color = { field: "rows", type: "quantitative", scale: { type: "log", scheme: "blues" } };
    const marks = {
      transform: [...edges("x", "i", across), ...edges("y", "j", up)],
      mark: "rect",
      encoding: { ...encoding, x2: { field: "x2" }, y2: { field: "y2" }, color },
    };
    return new Plot(summary, values, marks, options);
  }
}

/** Draws one column. */
export interface ColumnPlots {
  /** How many rows fall in each bin. */
  histogram(options?: HistogramOptions): Plot;
  /** How many rows have each value. */
  bar(options?: Omit<BarOptions, "aggregate">): Plot;
}

/** `tableOf` makes a table of the one column. */
export function columnPlots(tableOf: () => Table): ColumnPlots {
  const draw = (kind: keyof ColumnPlots, options?: PlotOptions): Plot => {
    using table = tableOf();
    return table.plot[kind](table.columnNames[0], options);
  };
  return { histogram: (options) => draw("histogram", options), bar: (options) => draw("bar", options) };
}
