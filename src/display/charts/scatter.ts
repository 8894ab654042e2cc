import { col } from "../../frame/expr.js";
import { counted, seriesOf } from "./categories.js";
import type { PlotOptions } from "./options.js";
import { Points, type Selection } from "./points.js";
import type { Queries, Querying } from "./queries.js";
import { Bins } from "./scale.js";
import { type Chart, Drawing, RAMP } from "./vega-lite.js";

/** Up to this many rows, every one is a point. */
const MOST_POINTS = 1000;
const GRID = { x: 50, y: 30 };
/** Each colour and each panel has a grid of its own, so theirs is coarser. */
const DIVIDED_GRID = { x: 36, y: 18 };

export function* scatter(queries: Queries, selection: Selection, options: PlotOptions): Querying<Chart> {
  const points = new Points(queries, selection, ["x", "y"]);
  const [x, y] = [points.scale("x"), points.scale("y")];
  const { count, extents } = yield* points.survey();
  const series = yield* seriesOf(points);
  const drawing = new Drawing(options, series);
  const summary = `Scatter plot of ${y.title} against ${x.title}: ${counted(count)} rows`;
  const tips = [Drawing.tip("x", x), Drawing.tip("y", y)];
  const axes = (padding: number): Record<string, unknown> => ({
    x: drawing.along("x", "x", x, extents.x, { nice: false, padding }),
    y: drawing.along("y", "y", y, extents.y, { nice: false, padding }),
  });
  if (count <= MOST_POINTS) {
    const values = yield* queries.rows(points.coded(series));
    return drawing.finish(summary, values, { mark: "circle", encoding: axes(8) }, tips);
  }

  const grid = series.color || series.facet ? DIVIDED_GRID : GRID;
  const [across, up] = [new Bins(x, extents.x, grid.x), new Bins(y, extents.y, grid.y)];
  const keys = { i: across.indexOf(col("x")), j: up.indexOf(col("y")) };
  const rows = col("x").count();
  const shade = { field: "rows", type: "quantitative", legend: { title: "rows" } };
  tips.push(Drawing.tip("rows"));
  if (series.color) {
    // Each circle stands at the mean of its rows, so the colours of one cell do not hide each other exactly.
    const cells = yield* points.grouped(series, keys, { x: col("x").mean(), y: col("y").mean(), rows });
    const values = cells.map(({ i: _, j: __, ...circle }) => circle);
    const size = { ...shade, scale: { type: "sqrt", zero: false, range: [12, series.facet ? 80 : 260] } };
    const marks = { mark: { type: "circle", opacity: 0.6 }, encoding: { ...axes(10), size } };
    return drawing.finish(summary, values, marks, tips, `${counted(count)} rows. Each circle merges those near it`);
  }
  const color = { ...shade, scale: { type: "log", scheme: RAMP } };
  const marks = {
    transform: [...Drawing.edges("i", "x", across), ...Drawing.edges("j", "y", up)],
    mark: "rect",
    encoding: { ...axes(0), x2: { field: "x2" }, y2: { field: "y2" }, color },
  };
  return drawing.finish(summary, yield* points.grouped(series, keys, { rows }), marks, tips);
}
