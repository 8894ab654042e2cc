// One entry for every Arrow type: its name, and a few plain values that span its range.

import { fromValues } from "#src/arrow/build.js";
import { parseType } from "#src/arrow/parse-type.js";

const bytes = (...values) => Uint8Array.from(values);
const instant = (text, nanoseconds) => Object.assign(new Date(text), nanoseconds && { nanoseconds });
const TEXTS = ["", "a", "twelve bytes", "thirteen byte", "\ufeffGrüße, 世界 🌍, and a good deal more"];
const BLOBS = [bytes(), bytes(0, 255), new Uint8Array(40).fill(200)];
const LISTS = [[1, 2, 3], [], [null, -4]];
const each = (names, values) => names.map((name) => [name, values]);

export const EVERY_TYPE = [
  ["null", [null]],
  ["bool", [true, false]],
  ["int8", [-128, 127, 0]],
  ["int16", [-32768, 32767]],
  ["int32", [-(2 ** 31), 2 ** 31 - 1]],
  ["int64", [-(2n ** 63n), 2n ** 63n - 1n, -1n]],
  ["uint8", [0, 255]],
  ["uint16", [0, 65535]],
  ["uint32", [0, 2 ** 32 - 1]],
  ["uint64", [0n, 2n ** 64n - 1n]],
  ...each(["float16", "float32", "float64"], [1.5, -0, 65504, 2 ** -24, NaN, -Infinity]),
  ...each(["decimal32(9, 2)", "decimal64(18, 2)"], ["-4.56", "0.00", "9999999.99"]),
  ["decimal128(38, 3)", ["-4.560", "0.001", `${"9".repeat(35)}.999`]],
  ["decimal256(76, -2)", ["0", "100", `-${"9".repeat(76)}00`]],
  ...each(["date32", "date64"], [instant("1965-10-26"), instant("2024-02-29")]),
  ...each(["time32[s]", "time32[ms]"], [0, 86399]),
  ...each(["time64[us]", "time64[ns]"], [0n, 86_399_999_999n]),
  ["timestamp[s]", [instant("1965-10-26T00:00:01Z"), 2n ** 62n]],
  ["timestamp[ms, tz=UTC]", [instant("2020-01-02T03:04:05.678Z")]],
  ["timestamp[us, tz=America/New_York]", [instant("2025-11-02T05:30Z"), instant("1969-12-31T23:59:59.999Z", 999000)]],
  ["timestamp[ns, tz=+05:30]", [instant("2262-04-11T23:47:16.854Z", 775807), instant("1970-01-01", 1)]],
  ...each(["duration[s]", "duration[ns]"], [-5n, 2n ** 63n - 1n]),
  ["month_interval", [-1, 14]],
  [
    "day_time_interval",
    [
      { days: -1, milliseconds: 2 },
      { days: 3, milliseconds: -4 },
    ],
  ],
  ["month_day_nano_interval", [{ months: 1, days: -2, nanoseconds: 2n ** 62n }]],
  ...each(["string", "large_string", "string_view"], TEXTS),
  ...each(["binary", "large_binary", "binary_view"], BLOBS),
  ["fixed_size_binary[3]", [bytes(1, 2, 3), bytes(255, 0, 9)]],
  ["fixed_size_binary[0]", [bytes()]],
  ...each(
    ["list", "large_list", "list_view", "large_list_view"].map((id) => `${id}<item: int32>`),
    LISTS,
  ),
  [
    "fixed_size_list<xy: int16>[2]",
    [
      [1, 2],
      [null, 4],
    ],
  ],
  ["fixed_size_list<item: string>[0]", [[]]],
  [
    "struct<a: int8 not null, b c: string>",
    [
      { a: 1, "b c": "x" },
      { a: 2, "b c": null },
    ],
  ],
  ["struct<>", [{}]],
  [
    "struct<a: int8, a: bool>",
    [
      [1, true],
      [null, false],
    ],
  ],
  [
    "map<string, float64>",
    [
      [
        ["k", 1],
        ["k", null],
      ],
      [],
      [["z", 2.5]],
    ],
  ],
  ...each(
    ["sparse_union", "dense_union"].map((id) => `${id}<big: int64=5, small: int32=0, text: string=127>`),
    [1n, 2, "three", "", 4],
  ),
  ["dictionary<values=string, indices=int8, ordered=1>", TEXTS],
  ["dictionary<values=list<item: int32>, indices=uint64, ordered=0>", LISTS],
  ["run_end_encoded<run_ends: int16, values: string>", ["a", "a", "a", "b"]],
  ["run_end_encoded<run_ends: int64, values: list<item: int32>>", LISTS],
  ["extension<arrow.uuid>", [new Uint8Array(16).fill(171), new Uint8Array(16)]],
  [
    "list<item: struct<tags: large_list<item: dictionary<values=string_view, indices=int16, ordered=0>>, " +
      "pair: fixed_size_list<item: dense_union<n: bool=0, m: map<int8, list_view<item: string>>=1>>[2], " +
      "runs: run_end_encoded<run_ends: int32, values: bool>, nothing: null>>",
    [
      [{ tags: TEXTS, pair: [true, [[1, ["x", null]]]], runs: true, nothing: null }, null],
      [],
      [
        { tags: null, pair: null, runs: null, nothing: null },
        { tags: [], pair: [null, []], runs: false, nothing: null },
      ],
    ],
  ],
].map(([name, values]) => ({ name, type: parseType(name), values }));

/** A seeded source of whole numbers below a bound. */
export function seeded(seed) {
  let state = seed;
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

/** Rows drawn from an entry's values, about one in five of them null. */
export function sample({ type, values }, length, seed = 1) {
  const below = seeded(seed);
  const rows = Array.from({ length }, () => (below(5) === 0 ? null : values[below(values.length)]));
  return { rows, data: fromValues(rows, type) };
}
