// A column as a plot's axis: its values as numbers, and their division into bins.

import { type DataType, isDecimal, isFloating, isInteger, isTemporal, typeName } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import type { Expr } from "../../frame/expr.js";

const MILLISECONDS = { s: 1000, ms: 1, us: 1e-3, ns: 1e-6 };
export const [SECOND, MINUTE, HOUR, DAY] = [1e3, 6e4, 36e5, 864e5];
/** The widths of bins that fit a clock and a calendar. Longer ones are round numbers of days. */
const TIME_STEPS = [SECOND, MINUTE].flatMap((unit) => [1, 2, 5, 15, 30].map((n) => n * unit));
TIME_STEPS.push(...[1, 2, 3, 6, 12].map((n) => n * HOUR));

export interface Scale {
  /** The column's name, and its unit if the values do not show it. */
  readonly title: string;
  /** As float64. Dates and timestamps are milliseconds on the wall clock of their own zone. */
  readonly values: Expr;
  readonly temporal: boolean;
  /** The least difference between two values, or 0 if there is none. */
  readonly grain: number;
}

/** The least and the greatest of a scale's values. */
export type Extent = readonly [low: number, high: number];

/** Whether its values are numbers or times. */
export function isQuantity(type: DataType): boolean {
  if (type.id === "dictionary") return isQuantity(type.value);
  return isInteger(type) || isFloating(type) || isDecimal(type) || isTemporal(type);
}

/** `name` is the column as the user knows it, and `column` reads it. */
export function scaleOf(plot: string, name: string, type: DataType, column: Expr): Scale {
  const floats = (expr: Expr): Expr => expr.cast({ targetType: "float64", allowFloatTruncate: true });
  if (type.id === "dictionary") return scaleOf(plot, name, type.value, column.cast({ targetType: type.value }));
  if (isInteger(type) || isFloating(type) || isDecimal(type) || type.id === "bool") {
    return { title: name, values: floats(column), temporal: false, grain: isFloating(type) || isDecimal(type) ? 0 : 1 };
  }
  if (!isTemporal(type)) {
    throw new BroadheadError(
      "type",
      `plot.${plot} needs numbers or times, but column ${JSON.stringify(name)} is ${typeName(type)}. For categories, use plot.bar.`,
    );
  }
  const local = type.id === "timestamp" && type.timezone ? column.localTimestamp() : column;
  const ticks = floats(local.cast({ targetType: type.id.endsWith("32") ? "int32" : "int64" }));
  if ("unit" in type && type.id !== "timestamp") {
    return { title: `${name} (${type.unit})`, values: ticks, temporal: false, grain: 1 };
  }
  const tick = "unit" in type ? MILLISECONDS[type.unit] : type.id === "date32" ? DAY : 1;
  return { title: name, values: ticks.multiply(tick), temporal: true, grain: "unit" in type ? tick : DAY };
}

/** The least of 1, 2 and 5 times a power of ten that reaches `least`. */
function roundStep(least: number): number {
  const exponent = Math.floor(Math.log10(least));
  return [1, 2, 5, 10].map((digit) => Number(`${digit}e${exponent}`)).find((step) => step >= least) ?? least;
}

/** Bins of one width, whose edges are round numbers. Each holds its lower edge. */
export class Bins {
  readonly step: number;
  readonly count: number;
  /** The number of steps from zero to the first bin. */
  readonly #first: number;
  /** 0.3 / 0.1 is less than 3 in floating point, while 0.3 * 10 is 3. So fractional steps work by their inverse. */
  readonly #inverse?: number;

  /** About `most` bins, or fewer, from `low` to `high`. */
  constructor({ temporal, grain }: Scale, [low, high]: Extent, most: number) {
    // Bins must stay wider than the spacing of float64 values, and their inverse finite.
    const finest = Math.max(grain, Math.max(-low, high) * 1e-14, 1e-300);
    const least = Math.max(high > low ? high / most - low / most : 1, finest);
    const calendar = (): number => TIME_STEPS.find((step) => step >= least) ?? DAY * Math.ceil(roundStep(least / DAY));
    this.step = temporal && least > SECOND ? calendar() : roundStep(least);
    if (this.step < 1) this.#inverse = Number((1 / this.step).toPrecision(1));
    const stepsTo = (value: number): number => Math.floor(this.#inverse ? value * this.#inverse : value / this.step);
    this.#first = stepsTo(low);
    this.count = stepsTo(high) - this.#first + 1;
  }

  /** The bin of each value, counted from the first. */
  indexOf(values: Expr): Expr {
    const steps = this.#inverse ? values.multiply(this.#inverse) : values.divide(this.step);
    return steps.floor().subtract(this.#first).cast({ targetType: "int32", allowFloatTruncate: true });
  }

  edge(index: number): number {
    return this.#inverse ? (this.#first + index) / this.#inverse : (this.#first + index) * this.step;
  }
}
