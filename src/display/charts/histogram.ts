import { col, type Expr } from "../../frame/expr.js";
import { counted, seriesOf } from "./categories.js";
import type { HistogramOptions } from "./options.js";
import { Points, type Selection, scaleIn } from "./points.js";
import type { Queries, Querying } from "./queries.js";
import { Bins } from "./scale.js";
import { type Chart, Drawing, ROWS } from "./vega-lite.js";

/** A Date is an instant, which is compared with the column as `filter` does. A number is a place on the axis. */
function against(selection: Selection, bound: number | Date): [column: Expr, bound: number | Date] {
  const { values, temporal } = scaleIn(selection, "x");
  return temporal && bound instanceof Date ? [col("x"), bound] : [values, Number(bound)];
}

export function* histogram(queries: Queries, selection: Selection, options: HistogramOptions): Querying<Chart> {
  const [low, high] = Array.from(options.range ?? [], (bound) => against(selection, bound));
  const points = new Points(queries, selection, ["x"], low?.[0].greaterEqual(low[1]).and(high[0].lessEqual(high[1])));
  const scale = points.scale("x");
  const { count, extents } = yield* points.survey();
  const bins = new Bins(scale, extents.x, options.bins ?? 60);
  const series = yield* seriesOf(points);

  // The top of a range belongs to the bin below it, or it would look like a dip.
  let last = bins.count - 1;
  if (high && last > 0 && bins.edge(last) === extents.x[1]) {
    const top = { top: high[0].equal(high[1]).any() };
    const [reached] =
      high[1] instanceof Date
        ? yield* queries.rows(selection.frame, (rows) => rows.agg(top))
        : [{ top: high[1] === extents.x[1] }];
    if (reached.top) last--;
  }
  const bin = bins.indexOf(col("x")).minElementWise(last);
  const values = (yield* points.grouped(series, { bin }, { rows: col("x").count() })).map(({ bin, ...rest }) => ({
    from: bins.edge(bin),
    to: bins.edge(bin + 1),
    ...rest,
  }));

  const drawing = new Drawing(options, series);
  const gap = drawing.width / (last + 1) > 4 ? 0.5 : 0;
  const stack = { stack: "rows", groupby: ["from", "facet"], sort: [{ field: "color" }], as: ["base", "top"] };
  const marks = {
    transform: [stack],
    mark: { type: "rect", xOffset: gap, x2Offset: -gap },
    encoding: {
      x: drawing.along("x", "from", scale, [bins.edge(0), bins.edge(last + 1)], { nice: false }),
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
