import { col, lit } from "../../frame/expr.js";
import { type Categories, categoriesOf, counted, seriesOf } from "./categories.js";
import type { BoxOptions } from "./options.js";
import { Points, type Selection } from "./points.js";
import { grouped, type Queries, type Querying } from "./queries.js";
import { type Chart, Drawing, extentOf } from "./vega-lite.js";

/** A whisker ends at the last value within this many interquartile ranges of the box, as Tukey drew it. */
const REACH = 1.5;
/** More outliers than this would be a smear that flattens the boxes. */
const MOST_OUTLIERS = 200;
/** Shows on a light background and on a dark one. */
const INK = "#888";

export function* box(queries: Queries, selection: Selection, options: BoxOptions): Querying<Chart> {
  const points = new Points(queries, selection, ["y"]);
  const scale = points.scale("y");
  const whole: Categories = { title: "", labels: [""], code: lit(0, "int32"), ordered: false };
  const x = selection.channels.x ? yield* categoriesOf(points, "x", options.limit ?? 20) : whole;
  const series = yield* seriesOf(points);
  const names = ["x", ...Object.keys(series)];
  const keys = Object.fromEntries(names.map((name) => [name, col(name)]));
  const coded = points.coded({ x, ...series });

  const [y, q1, q3] = [col("y"), col("q1"), col("q3")];
  const levels = { q1: y.quantile({ q: 0.25 }), median: y.median(), q3: y.quantile({ q: 0.75 }) };
  const quartiles = yield* queries.table(coded, grouped(keys, levels));
  const beside = queries.hold(coded.join(quartiles, names));
  const reach = q3.subtract(q1).multiply(REACH);
  const inside = y.greaterEqual(q1.subtract(reach)).andKleene(y.lessEqual(q3.add(reach)));
  const within = inside.ifElse(y, null);
  const boxes = yield* queries.rows(
    beside,
    grouped(keys, {
      low: within.min(),
      q1: q1.min(),
      median: col("median").min(),
      q3: q3.min(),
      high: within.max(),
      rows: y.count(),
      outliers: inside.invert().sum(),
    }),
  );
  const outside = boxes.reduce((sum, { outliers }) => sum + outliers, 0);
  const outliers =
    outside === 0 || outside > MOST_OUTLIERS
      ? []
      : yield* queries.rows(
          beside,
          (rows) => rows.filter(inside.invert()),
          (rows) => rows.select(...names, { outlier: y }),
        );

  const drawing = new Drawing(x === whole && !series.color ? { width: 160, ...options } : options, series, { x });
  const extent = extentOf([
    ...boxes.flatMap(({ low, high }) => [low, high]),
    ...outliers.map(({ outlier }) => outlier),
  ]);
  const along = (field: string): object => drawing.along("y", field, scale, extent);
  const places = new Set(boxes.map(({ x }) => x)).size;
  // Colours stand side by side, unless each place has only one.
  const abreast = new Set(boxes.map(({ x, color }) => `${x} ${color}`)).size > places;
  const colours = abreast ? new Set(boxes.map(({ color }) => color)).size : 1;
  const size = Math.max(2, Math.min(48, (0.65 * drawing.width) / (places * colours || 1)));
  const isBox = [{ filter: "isValid(datum.median)" }];
  const ink = { color: { value: INK } };
  const marks = {
    encoding: { x: drawing.across("x", "x"), ...(abreast && { xOffset: { field: "color", type: "nominal" } }) },
    layer: [
      { transform: isBox, mark: "rule", encoding: { y: along("low"), y2: { field: "high" }, ...ink } },
      { transform: isBox, mark: { type: "bar", size }, encoding: { y: along("q1"), y2: { field: "q3" } } },
      {
        transform: isBox,
        mark: { type: "tick", size, thickness: 2, opacity: 1 },
        encoding: { y: along("median"), color: { value: "black" } },
      },
      {
        transform: [{ filter: "isValid(datum.outlier)" }],
        mark: { type: "point", size: 16, strokeWidth: 1 },
        encoding: { y: along("outlier"), tooltip: [Drawing.tip("outlier", scale)] },
      },
    ].slice(0, outliers.length > 0 ? 4 : 3),
  };
  const tips = [
    ...["high", "q3", "median", "q1", "low"].map((field) => Drawing.tip(field, scale)),
    Drawing.tip("rows"),
  ];
  const summary = `Box plot of ${scale.title}${x === whole ? "" : ` by ${x.title}`}: ${boxes.length} ${boxes.length === 1 ? "box" : "boxes"}`;
  const note = outside > MOST_OUTLIERS && `${counted(outside)} rows beyond the whiskers are not drawn`;
  return drawing.finish(summary, [...boxes, ...outliers], marks, tips, note);
}
