import { col, type Expr } from "../../frame/expr.js";
import { counted, type Series, seriesOf } from "./categories.js";
import type { HistogramOptions } from "./options.js";
import { Points, type Selection, scaleIn } from "./points.js";
import type { Queries, Querying, Row } from "./queries.js";
import { Bins, type Extent } from "./scale.js";
import { type Chart, Drawing, extentOf, ROWS } from "./vega-lite.js";

/** A Date is an instant, which is compared with the column as `filter` does. A number is a place on the axis. */
function against(selection: Selection, bound: number | Date): [column: Expr, bound: number | Date] {
  const { values, temporal } = scaleIn(selection, "x");
  return temporal && bound instanceof Date ? [col("x"), bound] : [values, Number(bound)];
}

interface Counts {
  readonly bins: Bins;
  /** In order of series and bin. */
  readonly found: Row[];
}

/** With `closed`, the top of the extent belongs to the bin below it, where it would otherwise look like a dip. */
function* countsOf(points: Points, series: Series, extent: Extent, most: number, closed: boolean): Querying<Counts> {
  const bins = new Bins(points.scale("x"), extent, most);
  const index = bins.indexOf(col("x"));
  const merges = closed && bins.count > 1 && bins.edge(bins.count - 1) === extent[1];
  const bin = merges ? index.minElementWise(bins.count - 2) : index;
  return { bins, found: yield* points.grouped(series, { bin }, { rows: col("x").count() }) };
}

export function* histogram(queries: Queries, selection: Selection, options: HistogramOptions): Querying<Chart> {
  const { bins: most = 60, range = [] } = options;
  const [low, high] = Array.from(range, (bound) => against(selection, bound));
  const points = new Points(
    queries,
    selection,
    ["x"],
    low?.[0].greaterEqual(low[1]).andKleene(high[0].lessEqual(high[1])),
  );
  const scale = points.scale("x");
  const series = yield* seriesOf(points);

  function* fitted(): Querying<Counts> {
    // A range spares the pass that finds the extent, unless the values turn out to fill less than half of it.
    if (Number.isFinite(low?.[1]) && Number.isFinite(high[1])) {
      const counts = yield* countsOf(points, series, [Number(low[1]), Number(high[1])], most, true);
      const [first, last] = extentOf(counts.found.map(({ bin }) => bin));
      if (2 * (last - first + 1) >= counts.bins.count) return counts;
    }
    const { extents } = yield* points.survey();
    let closed = high?.[1] === extents.x[1];
    if (high?.[1] instanceof Date) {
      const [{ top }] = yield* queries.rows(selection.frame, (rows) => rows.agg({ top: high[0].equal(high[1]).any() }));
      closed = top === 1;
    }
    return yield* countsOf(points, series, extents.x, most, closed);
  }
  const { bins, found } = yield* fitted();
  const values = found.map(({ bin, ...rest }) => ({ from: bins.edge(bin), to: bins.edge(bin + 1), ...rest }));
  const count = found.reduce((sum, { rows }) => sum + rows, 0);
  const [first, last] = extentOf(found.map(({ bin }) => bin));

  const drawing = new Drawing(options, series);
  const gap = drawing.width / (last - first + 1) > 4 ? 0.5 : 0;
  const stack = { stack: "rows", groupby: ["from", "facet"], sort: [{ field: "color" }], as: ["base", "top"] };
  const marks = {
    transform: [stack],
    mark: { type: "rect", xOffset: gap, x2Offset: -gap },
    encoding: {
      x: drawing.along("x", "from", scale, [bins.edge(first), bins.edge(last + 1)], { nice: false }),
      x2: { field: "to" },
      y: drawing.along("y", "top", ROWS, [0, count], { zero: true }),
      y2: { field: "base" },
    },
  };
  const filled = new Set(values.map(({ from }) => from)).size;
  const summary = `Histogram of ${selection.channels.x.title}: ${counted(count)} rows in ${filled} bins`;
  return drawing.finish(summary, values, marks, [
    Drawing.tip("from", scale),
    Drawing.tip("to", scale),
    Drawing.tip("rows"),
  ]);
}
