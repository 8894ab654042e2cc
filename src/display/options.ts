// How much of a table is shown.

import { BroadheadError, suggest } from "../errors.js";

export interface TableDisplayOptions {
  /** The most rows shown, half from each end. By default a table of up to 20 rows is whole, and a longer one shows 10. */
  readonly rows?: number;
  /** The most columns shown, half from each end. Default: 1,000. */
  readonly columns?: number;
  /** Text is cut at this many characters. Default: 60. */
  readonly textLength?: number;
  /** Floats are rounded to this many decimals. Default: 6. */
  readonly decimals?: number;
}

const RANGES: Record<keyof TableDisplayOptions, [least: number, most: number]> = {
  rows: [1, 10_000],
  columns: [1, 10_000],
  textLength: [2, 100_000],
  decimals: [0, 17],
};

let chosen: TableDisplayOptions = {};

/** The options that the user has set. */
export const tableDisplayOptions = (): TableDisplayOptions => chosen;

/** Sets these options and keeps the others. An option given as `undefined` returns to its default. */
export function setTableDisplayOptions(options: TableDisplayOptions): void {
  if (typeof options !== "object" || options === null) {
    throw new BroadheadError("type", "Display options are an object, such as { rows: 50 }.");
  }
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(RANGES, name)) {
      throw new BroadheadError(
        "invalid",
        `There is no display option "${name}". ${suggest(name, Object.keys(RANGES))}`,
      );
    }
    const [least, most] = RANGES[name as keyof TableDisplayOptions];
    if (value !== undefined && !(Number.isInteger(value) && value >= least && value <= most)) {
      throw new BroadheadError(
        "invalid",
        `The display option "${name}" must be a whole number from ${least} to ${most}, not ${String(value)}.`,
      );
    }
  }
  chosen = { ...chosen, ...options };
}

/** Sets these options for as long as `show` runs. */
export function withTableDisplayOptions<T>(options: TableDisplayOptions, show: () => T): T {
  const before = chosen;
  setTableDisplayOptions(options);
  try {
    return show();
  } finally {
    chosen = before;
  }
}
