import { col } from "../../frame/expr.js";
import { counted, seriesOf } from "./categories.js";
import type { LineOptions } from "./options.js";
import { aggregateOf, Points, type Selection } from "./points.js";
import type { Queries, Querying } from "./queries.js";
import { Bins, DAY, HOUR, MINUTE, type Scale, SECOND } from "./scale.js";
import { type Chart, Drawing, extentOf, ROWS } from "./vega-lite.js";

/** Up to this many rows for each series, and for at most five series, every x is a point. */
const MOST_POINTS = 1000;
const BINS = 400;
/** Over this many days, bins shorter than a day would show only the zigzag of day and night. */
const DAILY_FROM = 60;
/** A band this many times as tall as the line's own range would leave the line flat. */
const TALLEST_BAND = 4;
const UNITS = Object.entries({ day: DAY, hour: HOUR, minute: MINUTE, second: SECOND, millisecond: 0 });

function widthOf({ temporal }: Scale, { step }: Bins): string {
  if (!temporal) return String(step);
  const [name, length] = UNITS.find(([, length]) => step >= length) as [string, number];
  const count = step / (length || 1);
  return `${count} ${name}${count === 1 ? "" : "s"}`;
}

const rounded = (value: number): string => value.toLocaleString("en-US", { maximumSignificantDigits: 4 });

export function* line(queries: Queries, selection: Selection, options: LineOptions): Querying<Chart> {
  const { aggregate = "mean" } = options;
  const points = new Points(queries, selection, ["x", "y"]);
  const [x, y] = [points.scale("x"), points.scale("y")];
  const { count, extents } = yield* points.survey();
  const series = yield* seriesOf(points);
  const lines = (series.color?.labels.length ?? 1) * (series.facet?.labels.length ?? 1);
  const daily = x.temporal && extents.x[1] - extents.x[0] >= DAILY_FROM * DAY;
  const binned = count > MOST_POINTS * Math.min(lines, 5);
  const bins = binned && new Bins(daily ? { ...x, grain: DAY } : x, extents.x, BINS);
  const found = yield* points.grouped(
    series,
    { key: bins ? bins.indexOf(col("x")) : col("x") },
    {
      x: col("x").mean(),
      y: aggregateOf(aggregate, "y"),
      min: col("y").min(),
      max: col("y").max(),
      rows: col("y").count(),
    },
  );
  const values = found.map(({ key: _, rows: __, ...point }) => point);

  const merged = found.some(({ rows }) => rows > 1);
  const central = aggregate === "mean" || aggregate === "median";
  const own = extentOf(values.map((point) => point.y));
  const whole = extentOf(values.flatMap(({ min, max }) => [min, max]));
  const fits = whole[1] - whole[0] <= TALLEST_BAND * (own[1] - own[0]);
  const banded = options.band ?? (merged && central && !series.color && fits);
  const title = aggregate === "count" || (merged && aggregate !== "mean") ? `${aggregate} of ${y.title}` : y.title;
  const measure = {
    ...(aggregate === "count" ? ROWS : y),
    title,
    ...(merged && central && !y.temporal && { grain: 0 }),
  };

  const drawing = new Drawing(options, series);
  const along = (field: string): object => drawing.along("y", field, measure, banded ? whole : own);
  const band = { mark: { type: "area", opacity: 0.2 }, encoding: { y: along("min"), y2: { field: "max" } } };
  const stroke = {
    type: "line",
    strokeWidth: 1.5,
    strokeJoin: "round",
    point: values.length <= 50 * Math.min(lines, 3),
  };
  const marks = {
    encoding: { x: drawing.along("x", "x", x, extents.x, { nice: false }) },
    layer: [...(banded ? [band] : []), { mark: stroke, encoding: { y: along("y") } }],
  };
  const what = `${aggregate[0].toUpperCase()}${aggregate.slice(1)}${banded ? " and range" : ""}`;
  const steps = bins && bins.step > x.grain ? `, in steps of ${widthOf(x, bins)}` : "";
  const hidden = merged && central && !banded && !y.temporal;
  return drawing.finish(
    `Line of ${title} by ${x.title}: ${values.length} points`,
    values,
    marks,
    [Drawing.tip("x", x), Drawing.tip("y", measure)],
    merged && `${what} of ${counted(count)} rows${steps}`,
    hidden && `Single values run from ${rounded(whole[0])} to ${rounded(whole[1])}`,
  );
}
