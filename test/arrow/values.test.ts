import assert from "node:assert/strict";
import { runInNewContext } from "node:vm";
import { test } from "vitest";
import { fromValues, holdsExactly, inferType } from "#src/arrow/build.js";
import { sliceArray } from "#src/arrow/data.js";
import { formatValues } from "#src/arrow/format.js";
import { fromHalf, toHalf } from "#src/arrow/half.js";
import { parseType } from "#src/arrow/parse-type.js";
import { typeName } from "#src/arrow/type.js";
import { toValues } from "#src/arrow/values.js";
import { buffersIn } from "#src/device/buffer.js";
import { EVERY_TYPE, sample } from "../support/every-type.js";

const build = (values, name) => fromValues(values, parseType(name));

test("every type gives back the values it was built from, whole and sliced", () => {
  for (const entry of EVERY_TYPE) {
    assert.equal(typeName(entry.type), entry.name);
    assert.deepEqual(toValues(fromValues(entry.values, entry.type)), entry.values, entry.name);
    assert.deepEqual(toValues(fromValues([], entry.type)), [], entry.name);
    const { rows, data } = sample(entry, 70);
    for (const [start, length] of [
      [0, 70],
      [3, 41],
      [69, 1],
      [70, 0],
    ]) {
      const [slice, expected] = [sliceArray(data, start, length), rows.slice(start, start + length)];
      assert.deepEqual(toValues(slice), expected, entry.name);
      assert.deepEqual(formatValues(slice), formatValues(fromValues(expected, entry.type)), entry.name);
    }
  }
});

test("a slice reads only its own part of the buffers", () => {
  for (const entry of EVERY_TYPE) {
    const { data } = sample(entry, 2000);
    let fetched = 0;
    for (const buffer of buffersIn(data)) {
      const read = buffer.bytes.bind(buffer);
      buffer.bytes = (offset, length) => {
        const bytes = read(offset, length);
        fetched += bytes.length;
        return bytes;
      };
    }
    toValues(sliceArray(data, 1001, 3));
    assert.ok(fetched < 900, `${entry.name} fetched ${fetched} bytes`);
  }
});

test("float16 rounds to nearest, ties to even", () => {
  for (let bits = 0; bits < 0x7c00; bits++) {
    assert.equal(toHalf(-fromHalf(bits)), bits | 0x8000);
    if (bits < 0x7bff) assert.equal(toHalf((fromHalf(bits) + fromHalf(bits + 1)) / 2), bits + (bits & 1));
  }
  assert.equal(fromHalf(0x3555), 0.333251953125);
});

test("types are inferred from values", () => {
  for (const [values, name] of [
    [[1, null, 3n], "int64"],
    [[1, 2.5], "float64"],
    [[2n ** 63n], "uint64"],
    [[undefined, null], "null"],
    [[["a"], ["b"]], "list<item: string>"],
    [[{ a: true }, { b: [new Uint8Array(1)] }], "struct<a: bool, b: list<item: binary>>"],
    [[new Map([["k", 0.5]])], "map<string, float64>"],
    [[new Float32Array(2)], "list<item: float32>"],
    [new Int16Array(3), "int16"],
    [runInNewContext("[{ at: new Date(0) }]"), "struct<at: timestamp[ms, tz=UTC]>"],
  ]) {
    assert.equal(typeName(fromValues(values).type), name);
  }
  assert.throws(() => inferType([1, "a"]), /No one type holds both 1 and 'a'/);
  assert.throws(() => inferType([() => 1]), /No Arrow type holds/);
  const loop = [];
  loop.push(loop);
  assert.throws(() => inferType(loop), /contain themselves/);
});

test("other spellings of a value are accepted", () => {
  assert.deepEqual(toValues(build([19.99, 5n, "1e-2", "-.5"], "decimal(4, 2)")), ["19.99", "5.00", "0.01", "-0.50"]);
  assert.deepEqual(toValues(build([-3, 2 ** 53], "int64")), [-3n, 2n ** 53n]);
  assert.deepEqual(toValues(build(["2020-01-02T03:04:05+01:00", 1], "timestamp[s]")), [
    new Date("2020-01-02T02:04:05Z"),
    new Date(1000),
  ]);
  assert.deepEqual(toValues(build(["01:00:01.5"], "time32[ms]")), [3_601_500]);
  assert.deepEqual(toValues(build([{ a: 1 }, new Map([["b", 2]])], "map<str, int8>")), [[["a", 1]], [["b", 2]]]);
  const odd = JSON.parse('{ "__proto__": 1 }');
  assert.deepEqual(toValues(build([odd], "struct<__proto__: int8>")), [odd]);
});

test("a typed array is copied", () => {
  const source = Int32Array.of(1, 2, 3);
  const data = fromValues(source.subarray(1));
  source.fill(0);
  assert.deepEqual(toValues(data), [2, 3]);
});

test("a value that would be changed is refused, with the cause", () => {
  for (const [value, name, cause] of [
    [128, "int8", /128 \(at index 1\) as int8: it is out of the range -128 to 127/],
    [-1n, "uint64", /out of the range/],
    [2n ** 63n, "int64", /out of the range/],
    [1.5, "int32", /not a whole number/],
    ["1", "int32", /expected a number/],
    [2n ** 53n + 1n, "float64", /rounded/],
    [1e5, "float16", /out of range/],
    ["1.234", "decimal128(5, 2)", /precision and scale/],
    [1000, "decimal128(5, 2)", /precision and scale/],
    [new Date(1), "timestamp[s]", /rounded/],
    [new Date("2300-01-01"), "timestamp[ns]", /out of the range/],
    [new Date(NaN), "date32", /invalid Date/],
    ["2023-02-30", "date32", /not a date/],
    ["2023-02-03 04:05", "timestamp[s, tz=Europe/Oslo]", /needs a time with an offset/],
    ["\ud800", "string", /surrogate/],
    [1, "bool", /expected a boolean/],
    [[1], "fixed_size_list<int8>[2]", /has 1 items/],
    [{ b: 1 }, "struct<a: int8>", /no field "b"/],
    [[[null, 1]], "map<string, int8>", /not nullable/],
    [true, "dense_union<a: int8>", /none of its members/],
  ]) {
    assert.throws(() => build([null, value], name), cause);
    assert.equal(holdsExactly(parseType(name), value), false);
  }
  assert.throws(
    () =>
      build(
        Array.from({ length: 129 }, (_, i) => i),
        "dictionary<int32, int8>",
      ),
    /only 128 distinct/,
  );
  assert.deepEqual(
    [0.1, 0.5].map((value) => holdsExactly(parseType("float32"), value)),
    [false, true],
  );
  assert.deepEqual(
    [1, "2020-01-01"].map((value) => holdsExactly(parseType("date32"), value)),
    [false, true],
  );
});

test("values are shown exactly", () => {
  for (const [value, name, text] of [
    ["-4.56", "decimal64(5, 2)", "-4.56"],
    ["-4.56", "decimal128(5, 2)", "-4.56"],
    [0.1, "float32", "0.1"],
    [0.1, "float16", "0.1"],
    [-0, "float64", "-0"],
    [2n ** 64n - 1n, "uint64", "18446744073709551615"],
    [-1528, "date32", "1965-10-26"],
    [2 ** 31 - 1, "date32", "5881580-07-11"],
    [-1n, "timestamp[ns]", "1969-12-31 23:59:59.999999999"],
    ["2025-11-02T05:30Z", "timestamp[s, tz=America/New_York]", "2025-11-02 01:30:00-04:00"],
    ["2025-11-02T06:30Z", "timestamp[s, tz=America/New_York]", "2025-11-02 01:30:00-05:00"],
    [10, "timestamp[ms, tz=+05:30]", "1970-01-01 05:30:00.010+05:30"],
    [0, "timestamp[s, tz=No/Where]", "1970-01-01 00:00:00Z"],
    [3_723_000_001n, "time64[us]", "01:02:03.000001"],
    [-5, "duration[ms]", "-5ms"],
    [{ months: 1, nanoseconds: 3 }, "month_day_nano_interval", "1mo 0d 3ns"],
    ["a\0", "binary", "0x6100"],
    [new Uint8Array(16).fill(171), "extension<arrow.uuid>", "abababab-abab-abab-abab-abababababab"],
    ['say "x"', "dictionary<string>", 'say "x"'],
    [
      { a: ["null", null], m: { k: 1 } },
      "struct<a: list<string>, m: map<string, int8>>",
      '{a: ["null", null], m: {"k": 1}}',
    ],
  ]) {
    assert.deepEqual(formatValues(build([value, null], name)), [text, null]);
  }
});

test("type names take pyarrow's spellings, and a wrong one says why", () => {
  for (const [text, name] of [
    ["double", "float64"],
    ["date32[day]", "date32"],
    [" list< utf8 > ", "list<item: string>"],
    ["list<timestamp[s, tz=+01:00]>", "list<item: timestamp[s, tz=+01:00]>"],
    ["decimal(40,1)", "decimal256(40, 1)"],
  ]) {
    assert.equal(typeName(parseType(text)), name);
  }
  assert.throws(() => parseType("flaot64"), /Did you mean "float64"/);
  assert.throws(() => parseType("constructor"), /is no type/);
  assert.throws(() => parseType("time32[ns]"), /must be s or ms/);
  assert.throws(() => parseType("decimal32(10, 0)"), /from 1 to 9/);
  assert.throws(() => parseType("list<int8"), /expected ">" at character 10/);
  assert.throws(() => parseType("list<".repeat(100)), /nests more than 64/);
});
