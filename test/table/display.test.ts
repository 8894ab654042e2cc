import assert from "node:assert/strict";
import * as bh from "broadhead";
import { test } from "vitest";
import { fromValues } from "#src/arrow/build.js";
import { chunked, oneChunk } from "#src/arrow/data.js";
import { parseType } from "#src/arrow/parse-type.js";
import { displayColumn, displayTable } from "#src/display/display.js";
import { pinDevice } from "#src/primitives/routing/router.js";
import { testDevice } from "../support/devices.js";

const column = (values, type) => oneChunk(fromValues(values, type && parseType(type)));
function table(columns) {
  const fields = Object.entries(columns).map(([name, { type }]) => ({ name, type, nullable: true }));
  return { fields, columns: Object.values(columns), length: Object.values(columns)[0]?.length ?? 0 };
}

test("the text form has shape, names, types and exact values", () => {
  const shown = displayTable(
    table({
      id: column([9007199254740993n, null], "int64"),
      price: column(["-4.56", "19.99"], "decimal64(9, 2)"),
      at: column([1700000000123456789n, -1n], "timestamp[ns]"),
      city: column(["東京", "Rio"]),
      n: column([1, 2], "int8"),
    }),
  );
  assert.deepEqual(shown["text/plain"].split("\n"), [
    "2 rows × 5 columns",
    "              id            price  at                             city       n",
    "           int64  decimal64(9, 2)  timestamp[ns]                  string  int8",
    "────────────────  ───────────────  ─────────────────────────────  ──────  ────",
    "9007199254740993            -4.56  2023-11-14 22:13:20.123456789  東京       1",
    "            null            19.99  1969-12-31 23:59:59.999999999  Rio        2",
  ]);
  assert.match(shown["text/html"], />9007199254740993<.*>-4\.56</);
  assert.doesNotMatch(shown["text/html"], /color|background/);
});

test("floats line up at the point, and keep their magnitude", () => {
  const lines = (values, type = "float64") => displayColumn(column(values, type))["text/plain"].split("\n").slice(4);
  const cells = (values, type) => lines(values, type).map((line) => line.trim());
  assert.deepEqual(lines([98, 0.1 + 0.2, -200 / 3, null]), [" 98", "  0.3", "-66.666667", "      null"]);
  assert.deepEqual(cells([1e-7 / 3, 1e300, -0, NaN, -Infinity]), ["3.33333e-8", "1e+300", "-0", "NaN", "-Infinity"]);
  assert.deepEqual(cells([1234.1], "float32"), ["1234.1"]);
});

test("a long column shows its first and last rows, across chunks", () => {
  const part = (start, length) => fromValues(Int32Array.from({ length }, (_, i) => start + i));
  const data = chunked(parseType("int32"), [part(0, 3), part(3, 1995), part(1998, 2)]);
  const lines = displayColumn(data, "i")["text/plain"].split("\n");
  assert.equal(lines[0], "2,000 rows");
  assert.equal(lines.slice(4).join(" ").replace(/ +/g, " "), " 0 1 2 3 4 … 1995 1996 1997 1998 1999");
});

test("only the rows shown leave the device", () => {
  const rows = 20000;
  const source = bh.table({ n: new Int32Array(rows), text: Array.from({ length: rows }, (_, i) => `row ${i}`) });
  const keep = bh.array(Array.from({ length: rows }, (_, i) => i > 0));
  const resident = source.filter(keep);
  pinDevice(testDevice("emulator"), () => resident.numRows);
  const before = bh.stats().bytesDownloaded;
  assert.match(resident[Symbol.for("Jupyter.display")]()["text/plain"], /row 1\n.*row 19999$/s);
  const fetched = bh.stats().bytesDownloaded - before;
  assert.ok(fetched > 0 && fetched < 1000, `${fetched} bytes`);
});

const numbered = (rows, columns) => {
  const data = oneChunk(fromValues(Int32Array.from({ length: rows }, (_, i) => i)));
  return table(Object.fromEntries(Array.from({ length: columns }, (_, i) => [`c${i}`, data])));
};

test("the rows that were asked for are all shown, up to a limit", () => {
  const rows = (data, asked) => displayTable(data, { rows: asked })["text/html"].split("<tr>").length - 2;
  assert.deepEqual([rows(numbered(30, 1)), rows(numbered(30, 1), 30)], [11, 30]);
  assert.deepEqual([rows(numbered(2000, 1), 2000), rows(numbered(2000, 100), 2000)], [1001, 501]);
});

test("a wide table shows up to a thousand columns, and an empty one its shape", () => {
  assert.equal(displayTable(numbered(1, 55))["text/html"].match(/>c\d+</g).length, 55);
  assert.match(
    displayTable(numbered(1, 1200))["text/plain"],
    /^1 row × 1,200 columns\n +c0 .* c499 +… +c700 .* c1199\n/,
  );
  assert.equal(displayTable(table({}))["text/plain"], "0 rows × 0 columns");
  assert.match(displayTable(table({ a: column([], "int8") }))["text/plain"], /^0 rows × 1 column\n +a\nint8\n/);
});

test("users' text stays text", () => {
  const shown = displayTable(
    table({ "<img src=x>": column(["<script>1 & 2</script>", "a\nb\x1b[31m", "$5 or $6", "😀".repeat(500)]) }),
  );
  assert.doesNotMatch(shown["text/html"], /<img|<script|\$5/);
  assert.match(shown["text/html"], /&#60;script&#62;1 &#38; 2/);
  assert.deepEqual(shown["text/plain"].split("\n").slice(5), ["a\\nb\\u001b[31m", "$5 or $6", `${"😀".repeat(59)}…`]);
});
