/** Rows by `operation` for data of fixed width, and by `operation:bytes` where there are strings or binaries. */
export type Crossovers = Readonly<Record<string, number>>;

/** The crossover of an operation that the GPU does not win at any size. */
export const NEVER: number = 2 ** 32;

/**
 * Measured on an NVIDIA H100 beside 16 Xeon cores, and rounded. Most are from `broadhead calibrate`. Those of
 * `utf8_upper`, `value_counts`, `unique` and `groupBy` are from the benchmark's times for them, the last on sparse keys.
 */
const CUDA: Crossovers = {
  multiply: 36_000,
  "multiply:bytes": 4096,
  cast: 44_000,
  greater: 44_000,
  ln: 5400,
  sin: 5600,
  year: 4096,
  strftime: 4096,
  "strptime:bytes": 4096,
  assume_timezone: 4096,
  "match_substring_regex:bytes": 4096,
  "utf8_upper:bytes": 4096,
  sum: 77_000,
  quantile: 29_000,
  filter: 69_000,
  take: 35_000,
  cumulative_sum: 9300,
  rolling_max: 18_000,
  value_counts: 4096,
  unique: 8100,
  "unique:bytes": 4096,
  array_sort_indices: 9600,
  "array_sort_indices:bytes": 4096,
  sort_indices: 9200,
  rank: 8300,
  agg: 27_000,
  select: 35_000,
  groupBy: 4096,
  "groupBy:bytes": 4096,
  over: 4100,
  "top-k": 19_000,
  sort: 8100,
  join: 55_000,
  "join:bytes": 18_000,
};

/** Apple's GPU shares its memory with the CPU, so it gains little on one pass through it. Its float64 is software. */
const NEVER_ON_METAL = ["multiply", "cast", "greater", "select", "filter", "ln", "sin"];
const LATE_ON_METAL = ["sum", "agg", "cumulative_sum", "take", "year", "multiply:bytes"];

/**
 * Nothing has been measured on Metal, so these are cautious, and set-up replaces them with the machine's own. They are
 * above ArrowMetal's figures for an M4 Max, which wins `sum` from 10M rows and never wins a float64 `sin`.
 */
const METAL: Crossovers = Object.fromEntries(
  Object.keys(CUDA).map((key) => [
    key,
    NEVER_ON_METAL.includes(key) ? NEVER : LATE_ON_METAL.includes(key) ? 2 ** 26 : 2 ** 24,
  ]),
);

export const BUILT_IN_CROSSOVERS: Readonly<Record<"cuda" | "metal", Crossovers>> = { cuda: CUDA, metal: METAL };
