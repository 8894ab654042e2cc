import { col } from "../../frame/expr.js";
import { type Categories, categoriesOf, seriesOf } from "./categories.js";
import type { HeatmapOptions } from "./options.js";
import { aggregateOf, Points, type Selection } from "./points.js";
import type { Queries, Querying } from "./queries.js";
import { type Chart, Drawing, extentOf, type Json, ROWS } from "./vega-lite.js";

/** The height that a row of cells needs for its label. */
const ROW_PIXELS = 13;

/** A null has no place on a continuous axis. */
const isPlaced = ({ ranges }: Categories, code: number): boolean => !ranges || code < ranges.bins.count;

export function* heatmap(queries: Queries, selection: Selection, options: HeatmapOptions): Querying<Chart> {
  const { aggregate = "mean", limit = 40 } = options;
  const measured = "value" in selection.channels;
  const points = new Points(queries, selection, measured ? ["value"] : []);
  const axes = { x: yield* categoriesOf(points, "x", limit), y: yield* categoriesOf(points, "y", limit) };
  const series = yield* seriesOf(points);
  const rows = col("x").count();
  const cells = yield* points.grouped(
    { ...axes, ...series },
    {},
    { value: measured ? aggregateOf(aggregate, "value") : rows, rows },
  );
  const values = cells.filter(({ x, y }) => isPlaced(axes.x, x) && isPlaced(axes.y, y));

  const height = axes.y.ranges ? 240 : Math.max(240, ROW_PIXELS * axes.y.labels.length);
  const drawing = new Drawing(options, series, axes, height);
  const transform: Json[] = [];
  const encoding: Json = {};
  for (const axis of ["x", "y"] as const) {
    const { ranges } = axes[axis];
    if (ranges) {
      const { scale, bins } = ranges;
      transform.push(...Drawing.edges(axis, `${axis}Edge`, bins));
      encoding[axis] = drawing.along(axis, `${axis}Edge`, scale, [bins.edge(0), bins.edge(bins.count)], {
        nice: false,
      });
      encoding[`${axis}2`] = { field: `${axis}Edge2` };
    } else encoding[axis] = drawing.across(axis, axis);
  }

  const scale = measured ? points.scale("value") : ROWS;
  const named = measured && (aggregate === "count" || values.some(({ rows }) => rows > 1));
  const measure = {
    ...(aggregate === "count" ? ROWS : scale),
    title: named ? `${aggregate} of ${scale.title}` : scale.title,
  };
  const [low, high] = extentOf(values.map(({ value }) => value));
  // Values that reach well to both sides of zero get two hues, which darken at the same rate.
  const reach = Math.max(-low, high);
  const signed = Math.min(-low, high) > reach / 10 && !measure.temporal;
  const colours = signed ? { scheme: "blueorange", domain: [-reach, reach] } : { scheme: "yellowgreenblue" };
  encoding.color = {
    field: "value",
    type: measure.temporal ? "temporal" : "quantitative",
    scale: { ...colours, ...(measure.temporal && { type: "utc" }) },
    legend: { title: measure.title },
  };
  const summary = `Heat map of ${measure.title} by ${axes.x.title} and ${axes.y.title}: ${values.length} cells`;
  const tips = [...(measured ? [Drawing.tip("value", measure)] : []), Drawing.tip("rows")];
  return drawing.finish(summary, values, { transform, mark: "rect", encoding }, tips);
}
