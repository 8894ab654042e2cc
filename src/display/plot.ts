// Plots. The engine aggregates first, so a plot's size does not grow with its table's.

import { BroadheadError, checkNoMore } from "../errors.js";
import type { Table } from "../frame/table.js";
import { bar } from "./charts/bar.js";
import { box } from "./charts/box.js";
import { heatmap } from "./charts/heatmap.js";
import { histogram } from "./charts/histogram.js";
import { line } from "./charts/line.js";
import {
  type BarOptions,
  type BoxOptions,
  checkedOptions,
  type HeatmapOptions,
  type HistogramOptions,
  isOptions,
  type LineOptions,
  type PlotKind,
  type PlotOptions,
  type Plotted,
} from "./charts/options.js";
import { type Selection, scaleIn, select } from "./charts/points.js";
import { type Frame, type Queries, type Querying, release } from "./charts/queries.js";
import { scatter } from "./charts/scatter.js";
import type { Chart } from "./charts/vega-lite.js";
import { Plot } from "./plot-spec.js";

interface Kind {
  readonly draw: (queries: Queries, selection: Selection, options: PlotOptions) => Querying<Chart>;
  /** The channels that must be numbers or times. */
  readonly quantities: readonly string[];
}

const KINDS: Record<PlotKind, Kind> = {
  histogram: { draw: histogram, quantities: ["x"] },
  bar: { draw: bar, quantities: ["y"] },
  line: { draw: line, quantities: ["x", "y"] },
  scatter: { draw: scatter, quantities: ["x", "y"] },
  heatmap: { draw: heatmap, quantities: ["value"] },
  box: { draw: box, quantities: ["y"] },
};

/** Splits arguments that may begin with one more column. */
function optionalColumn(rest: readonly unknown[]): [column: unknown, options: readonly unknown[]] {
  return isOptions(rest[0]) ? [undefined, rest] : [rest[0], rest.slice(1)];
}

const given = (columns: Record<string, unknown>): Record<string, unknown> =>
  Object.fromEntries(Object.entries(columns).filter(([, column]) => column !== undefined));

/**
 * Draws the columns of a table or a stream, given by name or as expressions. Names and types are checked at once, and
 * the rows are read when the plot is shown. Nulls, NaNs and infinities are left out, except as a category.
 */
export class TablePlots {
  readonly #source: Frame;
  readonly #readsOnce: boolean;

  /** `source` may also be a Stream. Most charts read it twice, so of one that `readsOnce` they collect their columns. */
  constructor(source: Table | AsyncIterable<Table>, readsOnce = false) {
    this.#readsOnce = readsOnce;
    this.#source = source as Frame;
  }

  #plot(kind: PlotKind, columns: Record<string, unknown>, rest: readonly unknown[]): Plot {
    const options = { ...checkedOptions<BarOptions>(kind, rest) };
    const { draw, quantities } = KINDS[kind];
    const { color, facet, aggregate = "count" } = options;
    if (!["count", "sum"].includes(aggregate) && !quantities.some((field) => field in columns)) {
      throw new BroadheadError(
        "invalid",
        `plot.${kind} needs a column to take the ${aggregate} of. Without one it counts rows.`,
      );
    }
    const selection = select(kind, this.#source, { ...columns, ...given({ color, facet }) });
    try {
      for (const field of quantities) if (field in columns) scaleIn(selection, field);
    } catch (error) {
      release(selection.frame);
      throw error;
    }
    const readsOnce = this.#readsOnce;
    return new Plot(selection.frame, function* (queries) {
      const frame = readsOnce ? yield* queries.table(selection.frame) : selection.frame;
      return yield* draw(queries, { ...selection, frame }, options);
    });
  }

  /** How many rows fall in each bin of a column of numbers or times. Colours are stacked. */
  histogram(x: Plotted, options?: HistogramOptions): Plot;
  histogram(x: Plotted, ...rest: unknown[]): Plot {
    return this.#plot("histogram", { x }, rest);
  }

  /** A bar for each value of `x`: the sum or another aggregate of `y`, or without `y` the number of rows. */
  bar(x: Plotted, y?: Plotted | BarOptions, options?: BarOptions): Plot;
  bar(x: Plotted, ...rest: unknown[]): Plot {
    const [y, options] = optionalColumn(rest);
    return this.#plot("bar", { x, ...given({ y }) }, options);
  }

  /** `y` along `x`. Rows that share an `x`, or lie too close to tell apart, show as their mean or another aggregate. */
  line(x: Plotted, y: Plotted, options?: LineOptions): Plot;
  line(x: Plotted, y: Plotted, ...rest: unknown[]): Plot {
    return this.#plot("line", { x, y }, rest);
  }

  /** A point for each row. Many rows show as a grid, with the number of rows in each cell. */
  scatter(x: Plotted, y: Plotted, options?: PlotOptions): Plot;
  scatter(x: Plotted, y: Plotted, ...rest: unknown[]): Plot {
    return this.#plot("scatter", { x, y }, rest);
  }

  /** A cell for each `x` and `y`, coloured by the mean or another aggregate of `value`, or else by its number of rows. */
  heatmap(x: Plotted, y: Plotted, value?: Plotted | HeatmapOptions, options?: HeatmapOptions): Plot;
  heatmap(x: Plotted, y: Plotted, ...rest: unknown[]): Plot {
    const [value, options] = optionalColumn(rest);
    return this.#plot("heatmap", { x, y, ...given({ value }) }, options);
  }

  /** The quartiles and whiskers of `y`, for each value of `x` or for all rows. */
  box(y: Plotted, options?: BoxOptions): Plot;
  box(x: Plotted, y: Plotted, options?: BoxOptions): Plot;
  box(first: Plotted, ...rest: unknown[]): Plot {
    const [second, options] = optionalColumn(rest);
    return this.#plot("box", second === undefined ? { y: first } : { x: first, y: second }, options);
  }
}

/** Draws one column. */
export interface ColumnPlots {
  /** How many rows fall in each bin. */
  histogram(options?: Omit<HistogramOptions, "color" | "facet">): Plot;
  /** How many rows have each value. */
  bar(options?: Omit<BarOptions, "aggregate" | "color" | "facet" | "stack">): Plot;
  /** The quartiles and whiskers. */
  box(options?: Omit<PlotOptions, "color" | "facet">): Plot;
}

/** `tableOf` makes a table of the one column. */
export function columnPlots(tableOf: () => Table): ColumnPlots {
  const drawing =
    (kind: keyof ColumnPlots) =>
    (options?: PlotOptions, ...more: unknown[]) => {
      checkNoMore(kind, more);
      using table = tableOf();
      return table.plot[kind](table.columnNames[0], options);
    };
  return { histogram: drawing("histogram"), bar: drawing("bar"), box: drawing("box") };
}
