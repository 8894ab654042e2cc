// What plots take, and the checks of it.

import { BroadheadError, suggest } from "../../errors.js";
import type { Expr } from "../../frame/expr.js";

/** A column's name, or an expression. */
export type Plotted = string | Expr;

const AGGREGATES = ["sum", "mean", "median", "min", "max", "count"] as const;
export type Aggregate = (typeof AGGREGATES)[number];

export interface PlotOptions {
  readonly title?: string;
  /** In pixels. With `facet`, it is the width of each panel. */
  readonly width?: number;
  readonly height?: number;
  /** Gives each of its values a colour. */
  readonly color?: Plotted;
  /** Gives each of its values a panel. */
  readonly facet?: Plotted;
}

export interface HistogramOptions extends PlotOptions {
  /** About how many bins there may be. Their edges are round numbers, so there are often fewer. Default: 60. */
  readonly bins?: number;
  /** Leaves out the values below the first and above the second. */
  readonly range?: readonly [number | Date, number | Date];
}

export interface BarOptions extends PlotOptions {
  /** How the rows of one category are merged. Default: "sum". */
  readonly aggregate?: Aggregate;
  /** Of more categories than this, the largest are shown. Default: 30. */
  readonly limit?: number;
  /** Whether the colours stand on each other, or side by side. By default only sums and counts are stacked. */
  readonly stack?: boolean;
}

export interface LineOptions extends PlotOptions {
  /** How rows that share an `x`, or lie too close to tell apart, are merged. Default: "mean". */
  readonly aggregate?: Aggregate;
  /** Whether to shade the range of the merged rows. By default it is shaded unless that would flatten the line. */
  readonly band?: boolean;
}

export interface HeatmapOptions extends Omit<PlotOptions, "color"> {
  /** How the rows of one cell are merged. Default: "mean". */
  readonly aggregate?: Aggregate;
  /** About how many cells there may be along each axis. Default: 40. */
  readonly limit?: number;
}

export interface BoxOptions extends PlotOptions {
  /** Of more categories than this, the most frequent are shown. Default: 20. */
  readonly limit?: number;
}

/** Gives what an option must be, unless the value is that already. */
type Check = (value: unknown) => string | false;

const count =
  (most: number): Check =>
  (value) =>
    !(Number.isInteger(value) && Number(value) >= 1 && Number(value) <= most) && `a whole number from 1 to ${most}`;
const flag: Check = (value) => typeof value !== "boolean" && "true or false";
const pixels: Check = (value) => !(Number(value) > 0 || value === "container") && "a number of pixels";
const aggregate: Check = (value) => !AGGREGATES.includes(value as Aggregate) && `one of ${AGGREGATES.join(", ")}`;
const range: Check = (value) => {
  const [low, high, ...more] = Array.from(Object(value), Number);
  return !(low <= high && more.length === 0) && "[least, greatest]";
};
const anything: Check = () => false;

const FRAME = { facet: anything, title: anything, width: pixels, height: pixels };
const COMMON = { color: anything, ...FRAME };
const CHECKS = {
  histogram: { bins: count(1000), range, ...COMMON },
  bar: { aggregate, limit: count(1000), stack: flag, ...COMMON },
  line: { aggregate, band: flag, ...COMMON },
  scatter: COMMON,
  heatmap: { aggregate, limit: count(200), ...FRAME },
  box: { limit: count(200), ...COMMON },
};

export type PlotKind = keyof typeof CHECKS;

/** Tells an object of options from a column. */
export const isOptions = (value: unknown): boolean => Object.prototype.toString.call(value) === "[object Object]";

/** `given` is the arguments that follow the columns. */
export function checkedOptions<Options>(kind: PlotKind, [options = {}, ...more]: readonly unknown[]): Options {
  if (!isOptions(options) || more.some((extra) => extra !== undefined)) {
    const example = kind === "heatmap" ? '{ facet: "name" }' : '{ color: "name" }';
    throw new BroadheadError(
      "type",
      `After its columns, plot.${kind} takes one object of options, such as ${example}.`,
    );
  }
  const checks: Record<string, Check> = CHECKS[kind];
  for (const [name, value] of Object.entries(options as object)) {
    if (value === undefined) continue;
    if (!Object.hasOwn(checks, name)) {
      const known = Object.keys(checks);
      const hint = suggest(known.find((full) => full.startsWith(name)) ?? name, known);
      throw new BroadheadError("invalid", `plot.${kind} has no option ${JSON.stringify(name)}. ${hint}`);
    }
    const expected = checks[name](value);
    if (expected) throw new BroadheadError("invalid", `A plot's ${name} must be ${expected}, not ${String(value)}.`);
  }
  return options as Options;
}
