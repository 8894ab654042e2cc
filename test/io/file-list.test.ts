import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { afterAll, test } from "vitest";
import { typeName } from "#src/arrow/type.js";
import { toValues } from "#src/arrow/values.js";
import { listFiles } from "#src/io/data-set/file-list.js";
import { partitionsOf } from "#src/io/data-set/partitions.js";

const root = mkdtempSync(join(tmpdir(), "broadhead-list-"));
afterAll(() => rmSync(root, { recursive: true }));

const at = (path) => join(root, path);
const SALES = ["sales/year=2023/_to=a%2Fb/0.parquet", "sales/year=2024/_to=c/0.parquet", "sales/year=2024/_to=c/1.csv"];
const MARKERS = ["sales/_SUCCESS", "sales/_temporary/0/2.parquet", "sales/year=2024/_to=c/.0.parquet.crc"];
const OTHERS = [
  "odd/a[1].csv",
  "odd/a1.csv",
  "odd/_b.csv",
  "empty/_SUCCESS",
  "delta/_delta_log/0.json",
  "delta/0.parquet",
];
for (const path of [...SALES, ...MARKERS, ...OTHERS]) {
  mkdirSync(dirname(at(path)), { recursive: true });
  writeFileSync(at(path), "x");
}

const listed = (sources) => listFiles(sources).files.map(({ path }) => relative(root, path));
const described = ({ fields, columns }) =>
  fields.map(({ name, type }, i) => [name, typeName(type), toValues(columns[i].chunks[0])]);

test("folders, globs and lists name their data files, without markers", () => {
  assert.deepEqual(listed(at("sales")), SALES);
  assert.deepEqual(listed(at("sales/*")), SALES);
  assert.deepEqual(listed(at("sales/**/*.parquet")), SALES.slice(0, 2));
  assert.deepEqual(listed(at("sales/year=202[4-9]/")), SALES.slice(1));
  assert.deepEqual(listed([at("sales/year=2024"), at(SALES[0])]), [SALES[1], SALES[2], SALES[0]]);
  assert.deepEqual(listed(at("odd/a[1].csv")), ["odd/a[1].csv"]);
  assert.deepEqual(listed(at("odd/_*.csv")), ["odd/_b.csv"]);
  assert.deepEqual(listFiles(at("odd/_b.csv")).files, [{ path: at("odd/_b.csv"), size: 1 }]);
});

test("partitions become columns, except for a file that is named on its own", () => {
  assert.deepEqual(described(listFiles(at("sales")).partitions), [
    ["year", "int64", [2023n, 2024n, 2024n]],
    ["_to", "string", ["a/b", "c", "c"]],
  ]);
  assert.deepEqual(listFiles(at(SALES[0])).partitions, { fields: [], columns: [], length: 1 });
  assert.equal(listFiles([at(SALES[0])]).partitions.fields.length, 2);
});

test("a key has a type only if that type writes all of its values as the folders do", () => {
  for (const [texts, type, values = texts] of [
    [["-1", "__HIVE_DEFAULT_PARTITION__"], "int64", [-1n, null]],
    [["1.5", "2.0", "3"], "float64", [1.5, 2, 3]],
    [["true", "false"], "bool", [true, false]],
    [["2024-02-29"], "date32", [new Date("2024-02-29")]],
    [["2024-02-29 10%3A30%3A00.500000"], "timestamp[us]", [new Date("2024-02-29T10:30:00.5Z")]],
    [["007", "10"], "string"],
    [["1.1", "1.10"], "string"],
    [["12345678901234567891"], "string"],
    [["2024-02-28", "2024-02-31"], "string"],
    [["100%", "a+b", "x=y", ""], "string"],
  ]) {
    assert.deepEqual(described(partitionsOf(texts.map((text) => `k=${text}/0.csv`))), [["k", type, values]]);
  }
});

test("a source without files, or with unlike partitions, is an error that names it", () => {
  assert.throws(() => listFiles(at("empty")), /empty: the folder has no data files/);
  assert.throws(() => listFiles(at("odd/*.parquet")), /\*.parquet: no file matches it/);
  assert.throws(() => listFiles(at("missing/*.csv")), /no file matches it/);
  assert.throws(() => listFiles([at("odd"), at("missing.csv")]), { code: "ENOENT" });
  assert.throws(() => listFiles([]), /The list of files is empty/);
  assert.throws(() => listFiles(at("delta")), /Delta Lake/);
  assert.throws(() => listFiles([at("sales"), at("odd")]), /by year, _to, but .*a1.csv is partitioned by nothing/);
});
