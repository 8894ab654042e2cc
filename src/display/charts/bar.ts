import { col } from "../../frame/expr.js";
import { counted, listed, seriesOf } from "./categories.js";
import type { BarOptions } from "./options.js";
import { aggregateOf, Points, type Selection } from "./points.js";
import { type Frame, grouped, numbersOf, type Queries, type Querying } from "./queries.js";
import { isQuantity } from "./scale.js";
import { type Chart, Drawing, extentOf, ROWS } from "./vega-lite.js";

export function* bar(queries: Queries, selection: Selection, options: BarOptions): Querying<Chart> {
  const { aggregate = "sum", limit = 30 } = options;
  const { channels } = selection;
  const points = new Points(queries, selection, channels.y ? ["y"] : []);
  const rows = col("x").count({ mode: "all" });
  const value = channels.y ? aggregateOf(aggregate, "y") : rows;
  const groups = yield* queries.table(points.frame, grouped({ x: col("x") }, { value, rows }));
  const total = groups.numRows;
  // A table that has one row for each category keeps the order that its maker gave it.
  const merged = numbersOf(queries.hold(groups.agg(col("rows").max())))[0].rows > 1;
  const shown = queries.derive(
    groups,
    ...(total > limit || merged ? [(bars: Frame) => bars.sort("value", { descending: true })] : []),
    (bars) => bars.head(limit),
    ...(isQuantity(channels.x.type) && merged ? [(bars: Frame) => bars.sort("x")] : []),
  );
  const x = listed(points, "x", shown);

  const series = yield* seriesOf(points);
  const divided = series.color || series.facet;
  const found = divided
    ? yield* points.grouped({ x, ...series }, {}, { value, rows })
    : numbersOf(queries.hold(shown.select("value", "rows"))).map((row, x) => ({ ...row, x }) as typeof row);
  const values = found.map(({ x: bar, rows: _, ...rest }) => ({ bar, label: x.labels[bar], ...rest }));

  const scale = channels.y ? points.scale("y") : ROWS;
  const named = channels.y && (aggregate === "count" || found.some(({ rows }) => rows > 1));
  const title = named ? `${aggregate} of ${scale.title}` : scale.title;
  const stack = options.stack ?? (!channels.y || aggregate === "sum" || aggregate === "count");
  const measure = { ...(aggregate === "count" ? ROWS : scale), title };
  const extent = extentOf([...(measure.temporal ? [] : [0]), ...found.map(({ value }) => value)]);
  const drawing = new Drawing(options, series, { bar: x });
  const encoding = {
    x: drawing.across("x", "bar"),
    y: { ...drawing.along("y", "value", measure, extent, { zero: true }), ...(!stack && { stack: null }) },
    ...(series.color && (stack ? { order: { field: "color" } } : { xOffset: { field: "color", type: "nominal" } })),
  };
  const summary = `Bar chart of ${title} by ${x.title}: ${x.labels.length} bars`;
  const note = total > limit && `The ${limit} largest of ${counted(total)}`;
  return drawing.finish(summary, values, { mark: "bar", encoding }, [Drawing.tip("value", measure)], note);
}
