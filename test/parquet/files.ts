// What the tests of Parquet share.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as bh from "broadhead";
import { afterAll } from "vitest";
import { fromValues } from "#src/arrow/build.js";
import { sliceArray } from "#src/arrow/data.js";
import { typeName } from "#src/arrow/type.js";
import { toValues } from "#src/arrow/values.js";
import { validate } from "#src/primitives/columns/validate.js";
import { root } from "../../scripts/shell.js";

/** A folder that write_files.py has filled, and that goes when the test file ends. */
export function written(set, ...rest) {
  const folder = mkdtempSync(join(tmpdir(), "broadhead-parquet-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  const script = join(root, "test/parquet/write_files.py");
  execFileSync(process.env.BROADHEAD_PYTHON || "python3", [script, set, folder, ...rest]);
  return folder;
}

export const stemsIn = (folder, extension) =>
  readdirSync(folder)
    .filter((name) => name.endsWith(extension))
    .map((name) => basename(name, extension));

export const positions = (list) => list.map((_, i) => i);

export const readAll = (file, settings) => file.read(positions(file.rowGroups), positions(file.fields), settings);

export const valuesOf = (column) => column.chunks.flatMap((chunk) => toValues(chunk));

/** Throws if an offset, view or index points out of bounds. */
export function checkBounds(data) {
  const asForeign = (array) =>
    array && {
      ...array,
      foreign: true,
      children: array.children.map(asForeign),
      dictionary: asForeign(array.dictionary),
    };
  validate(asForeign(data));
}

/** The fields and values of an Arrow stream. */
export async function expectedIn(path) {
  const table = await bh.read(path);
  return { fields: table.schema, values: table.columnNames.map((name) => table.column(name).toArray()) };
}

/** Compares the file's fields, and the values of the columns that it can decode, with what pyarrow read. */
export function assertReads(file, expected) {
  const described = ({ name, type, nullable }) => [name, typeName(type), nullable];
  assert.deepEqual(file.fields.map(described), expected.fields.map(described), file.path);
  const columns = positions(file.fields).filter((column) => file.canDecode(column));
  const table = file.read(positions(file.rowGroups), columns);
  assert.equal(table.length, file.rows);
  table.columns.forEach((data, i) => {
    const { name, type } = file.fields[columns[i]];
    assert.deepEqual(data.type, type);
    assert.equal(data.chunks.length, 1);
    checkBounds(data.chunks[0]);
    assert.deepEqual(valuesOf(data), expected.values[columns[i]], `${name} in ${file.path}`);
  });
}

/** For values from all over each column, hints that hold for a value must keep every row that has it. */
export function assertSkipsSoundly(file) {
  for (const column of positions(file.fields).filter((each) => file.canDecode(each))) {
    const [data] = file.read(positions(file.rowGroups), [column]).columns[0].chunks;
    if (data.children.length > 0) continue;
    const all = toValues(data);
    for (let row = 0; row < all.length; row += Math.ceil(all.length / 12)) {
      const count = (values) => values.filter((value) => isDeepStrictEqual(value, all[row])).length;
      const values = data.dictionary ? fromValues([all[row]], data.dictionary.type) : sliceArray(data, row, 1);
      const comparisons = Number.isNaN(all[row]) ? ["is_in"] : ["equal", "less_equal", "greater_equal"];
      const valid = [{ column, test: "is_valid" }, ...comparisons.map((test) => ({ column, test, values }))];
      const hints = all[row] === null ? [{ column, test: "is_null" }] : valid;
      const kept = valuesOf(file.read(file.rowGroupsFor(hints), [column], { hints }).columns[0]);
      assert.equal(count(kept), count(all), `row ${row} of ${file.fields[column].name} in ${file.path}`);
    }
  }
}
