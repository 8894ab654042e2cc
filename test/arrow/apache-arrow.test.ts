import assert from "node:assert/strict";
import * as arrow from "apache-arrow";
import { test } from "vitest";
import { fromArrowJs, toArrowJsTable, toArrowJsVector } from "#src/arrow/apache-arrow.js";
import { chunked, oneChunk, sliceArray } from "#src/arrow/data.js";
import { typeName } from "#src/arrow/type.js";
import { toValues } from "#src/arrow/values.js";
import { counters } from "#src/device/counters.js";
import { EVERY_TYPE, sample } from "../support/every-type.js";

const valuesOf = ({ chunks }) => chunks.flatMap(toValues);
const isForeignToIt = ({ name }) => /list_view|run_end|indices=uint64/.test(name);
const tableOf = (data, metadata) => ({
  fields: [{ name: "x", type: data.type, nullable: true, metadata }],
  columns: [oneChunk(data)],
  length: data.length,
  metadata,
});

test("every type that apache-arrow has goes there and back, sliced on either side, without a copy", () => {
  const copied = counters.bytesCopied;
  for (const entry of EVERY_TYPE.filter((entry) => !isForeignToIt(entry))) {
    const { rows, data } = sample(entry, 70);
    const sent = tableOf(sliceArray(data, 3, 60), [["k", "\xc3\xa4"]]);
    const table = toArrowJsTable(sent);
    assert.ok(table instanceof arrow.Table);
    assert.equal(table.schema.metadata.get("k"), "ä");
    const back = fromArrowJs(table);
    assert.deepEqual([back.fields, back.metadata], [sent.fields, sent.metadata]);
    assert.deepEqual(valuesOf(back.columns[0]), rows.slice(3, 63), entry.name);
    assert.deepEqual(valuesOf(fromArrowJs(table.getChildAt(0).slice(10, 41))), rows.slice(13, 44), entry.name);
    assert.deepEqual(valuesOf(fromArrowJs(toArrowJsVector(chunked(entry.type, [])))), [], entry.name);
  }
  assert.equal(counters.bytesCopied, copied);
});

test("apache-arrow reads our slices, and writes them as IPC that it reads again", () => {
  for (const entry of EVERY_TYPE.filter(({ name }) =>
    /^(bool|u?int|float|string|large_string|dictionary<values=string)/.test(name),
  )) {
    const { rows, data } = sample(entry, 70);
    const table = toArrowJsTable(tableOf(sliceArray(data, 3, 60)));
    const plain = (values) => values.map((value) => (typeof value === "string" ? value.replace("\ufeff", "") : value));
    assert.deepEqual(plain([...table.getChild("x")]), plain(rows.slice(3, 63)), entry.name);
    const reread = fromArrowJs(arrow.tableFromIPC(arrow.tableToIPC(table)));
    assert.deepEqual(valuesOf(reread.columns[0]), rows.slice(3, 63), entry.name);
  }
});

test("memory is shared in both directions", () => {
  const numbers = Float64Array.of(1, 2, 3);
  const column = fromArrowJs(arrow.makeVector(numbers));
  const vector = toArrowJsVector(column);
  numbers[1] = 7;
  assert.deepEqual(
    [valuesOf(column), [...vector]],
    [
      [1, 7, 3],
      [1, 7, 3],
    ],
  );
});

test("apache-arrow's own tables are read, dictionaries that grew in steps too", () => {
  const table = fromArrowJs(
    arrow.tableFromJSON([
      { a: 1, s: "x", l: [true] },
      { a: null, s: "y", l: [] },
    ]),
  );
  assert.deepEqual(table.columns.map(valuesOf), [
    [1, null],
    ["x", "y"],
    [[true], []],
  ]);
  const builder = arrow.makeBuilder({ type: new arrow.Dictionary(new arrow.Utf8(), new arrow.Int8()) });
  const grown = fromArrowJs(new arrow.Vector([builder.append("a").flush(), builder.append("b").append("a").flush()]));
  assert.equal(typeName(grown.type), "dictionary<values=string, indices=int8, ordered=0>");
  assert.deepEqual(valuesOf(grown), ["a", "b", "a"]);
  for (const other of [null, 1, [], {}]) assert.equal(fromArrowJs(other), undefined);
});

test("what apache-arrow cannot hold, and what it holds wrongly, is refused", () => {
  for (const entry of EVERY_TYPE.filter(isForeignToIt)) {
    assert.throws(() => toArrowJsVector(oneChunk(sample(entry, 3).data)), /apache-arrow cannot hold .* first/);
  }
  const short = arrow.makeData({ type: new arrow.Int32(), length: 9, data: new Int32Array(2) });
  assert.throws(() => fromArrowJs(short), /has 8 bytes, but 36 are needed/);
});
