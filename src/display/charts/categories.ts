// A column as a few numbered categories: the colours, the panels, or the places along an axis.

import { fromValues } from "../../arrow/build.js";
import { formatValues } from "../../arrow/format.js";
import { col, type Expr } from "../../frame/expr.js";
import type { Table } from "../../frame/table.js";
import type { Points } from "./points.js";
import { grouped, type Querying } from "./queries.js";
import { Bins, DAY, type Extent, isQuantity, MINUTE, type Scale } from "./scale.js";

/** If this many rows already hold too many different numbers, all the rows need not be grouped to learn that. */
const SAMPLE_ROWS = 10_000;
const LABEL_LENGTH = 200;

export interface Categories {
  readonly title: string;
  readonly labels: readonly string[];
  /** Each row's position among the labels. It is null for a row that is left out. */
  readonly code: Expr;
  /** Whether they are numbers or times, whose order means something. */
  readonly ordered: boolean;
  /** Says which were left out or merged. */
  readonly note?: string;
  /** Set if they are ranges. The label after the last bin is for nulls. */
  readonly ranges?: { readonly scale: Scale; readonly bins: Bins };
}

export const counted = (count: number): string => count.toLocaleString("en-US");

/** The values of one column of a small table, in the order that they have there. */
export function listed(points: Points, field: string, table: Table): Categories {
  const valueSet = points.queries.hold(table.column(field));
  const labels = formatValues(fromValues(valueSet.toArray(), valueSet.type));
  return {
    title: points.channels[field].title,
    labels: labels.map((label) => (label ?? "null").slice(0, LABEL_LENGTH)),
    code: col(field).indexIn({ valueSet }),
    ordered: isQuantity(valueSet.type),
  };
}

function rangeLabel({ temporal, grain }: Scale, bins: Bins, index: number): string {
  const [from, to] = [bins.edge(index), bins.edge(index + 1)];
  if (!temporal) return `${from} to ${grain === 1 ? to - 1 : to}`;
  const length = bins.step >= DAY ? 10 : bins.step >= MINUTE ? 16 : 23;
  return `from ${new Date(from).toISOString().slice(0, length).replace("T", " ")}`;
}

function* ranges(points: Points, field: string, most: number): Querying<Categories> {
  const scale = points.scale(field);
  const values = scale.values.isFinite().ifElse(scale.values, null);
  const ends = { low: values.min(), high: values.max() };
  const [{ low, high }] = yield* points.queries.rows(points.frame, (rows) => rows.agg(ends));
  const bins = new Bins(scale, [low, high] satisfies Extent, most);
  return {
    title: scale.title,
    labels: [...Array.from({ length: bins.count }, (_, index) => rangeLabel(scale, bins, index)), "null"],
    code: bins.indexOf(values).fillNull(bins.count),
    ordered: true,
    ranges: { scale, bins },
  };
}

/**
 * The column's values in their own order, if there are at most `most`. Otherwise numbers and times become ranges, and of
 * other values the most frequent are kept. With `other`, the rest then share the last category.
 */
export function* categoriesOf(points: Points, field: string, most: number, other = false): Querying<Categories> {
  const { queries, frame, channels } = points;
  const { title, type } = channels[field];
  const count = grouped({ [field]: col(field) }, { rows: col(field).count({ mode: "all" }) });
  const sample = isQuantity(type) && (yield* queries.table(frame, (rows) => rows.head(SAMPLE_ROWS), count));
  if (sample && sample.numRows > most) return yield* ranges(points, field, most);
  const groups = yield* queries.table(frame, count);
  const sorted = (table: Table): Categories =>
    listed(
      points,
      field,
      queries.derive(table, (rows) => rows.sort(field)),
    );
  if (groups.numRows <= most) return sorted(groups);
  if (sample) return yield* ranges(points, field, most);

  const kept = other ? most - 1 : most;
  const frequent = sorted(
    queries.derive(
      groups,
      (rows) => rows.sort("rows", { descending: true }),
      (rows) => rows.head(kept),
    ),
  );
  if (!other) return { ...frequent, note: `${title}: the ${kept} most frequent of ${counted(groups.numRows)}` };
  const labels = [...frequent.labels, `${counted(groups.numRows - kept)} others`];
  return { ...frequent, labels, code: frequent.code.fillNull(kept) };
}

/** The categories that divide any chart's rows into series. */
export interface Series {
  readonly color?: Categories;
  readonly facet?: Categories;
}

export function* seriesOf(points: Points): Querying<Series> {
  const { color, facet } = points.channels;
  return {
    // Text has ten colours that can be told apart, and a ramp has room for the months.
    ...(color && { color: yield* categoriesOf(points, "color", isQuantity(color.type) ? 12 : 10, true) }),
    ...(facet && { facet: yield* categoriesOf(points, "facet", 12) }),
  };
}
