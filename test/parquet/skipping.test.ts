// Statistics and the page index may only skip rows that no query wants.

import assert from "node:assert/strict";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { stats } from "broadhead";
import { test } from "vitest";
import { fromValues } from "#src/arrow/build.js";
import { scoped } from "#src/device/buffer.js";
import { openParquet } from "#src/io/parquet/index.js";
import { costOf, randomNumbers, testOnDevices } from "../support/engine.js";
import { positions, readAll, valuesOf, written } from "./files.js";

const folder = written("sorted");
const open = (stem) => openParquet(join(folder, `${stem}.parquet`));
const file = open("sorted");
const at = (name) => file.fields.findIndex((field) => field.name === name);
const hint = (name, test, ...values) => ({
  column: at(name),
  test,
  ...(values.length > 0 && { values: fromValues(values, file.fields[at(name)].type) }),
});

const key = (name, value) => (name === "price" ? Number(value) : value);
const HOLDS = {
  equal: (x, [y]) => x === y,
  less: (x, [y]) => x < y,
  less_equal: (x, [y]) => x <= y,
  greater: (x, [y]) => x > y,
  greater_equal: (x, [y]) => x >= y,
  is_in: (x, set) => set.includes(x),
};

test("row groups are skipped by their bounds and counts of nulls", () => {
  for (const [hints, groups] of [
    [[], [0, 1, 2, 3]],
    [[hint("id", "less", 1000n)], [0]],
    [[hint("id", "less_equal", 1000n)], [0, 1]],
    [[hint("id", "greater", 2999n)], [3]],
    [[hint("id", "greater_equal", 2999n)], [2, 3]],
    [[hint("id", "is_in", 3500n, -1n, 7n)], [0, 3]],
    [[hint("id", "greater", 999n), hint("id", "less", 2000n)], [1]],
    [[hint("id", "is_null")], []],
    [[hint("unsigned", "greater_equal", 2n ** 63n)], [2, 3]],
    [[hint("price", "less", "-5.00")], [0]],
    [[hint("text", "greater", "zz")], [3]],
    [[hint("real", "is_null")], [1]],
    [[hint("real", "is_valid")], [0, 1, 2, 3]],
    // The second row group has only nulls and NaN, and so no bounds.
    [[hint("real", "equal", -0)], [1, 3]],
    [[hint("real", "is_in", Number.NaN)], [0, 1, 2, 3]],
    [[hint("items", "is_null")], [0, 1, 2, 3]],
  ]) {
    const groupsOf = (each) => each.rowGroupsFor(hints);
    assert.deepEqual(groupsOf(file), groups, JSON.stringify(hints.map(({ column, test }) => [column, test])));
    assert.deepEqual(groupsOf(open("no-statistics")), [0, 1, 2, 3]);
  }
});

test("ordered categories are not skipped by their spelling", () => {
  const values = fromValues(["medium"], { id: "string" });
  const groupsFor = (test) => open("levels").rowGroupsFor([{ column: 0, test, values }]);
  assert.ok(groupsFor("greater").includes(2));
  assert.ok(groupsFor("equal").includes(1));
});

test("a column's range comes from the statistics of all row groups", () => {
  assert.deepEqual(file.range(at("id")), { min: 0n, max: 3999n });
  assert.deepEqual(file.range(at("price")), { min: -1500n, max: 2499n });
  assert.deepEqual(file.range(at("unsigned")), { min: 2n ** 63n - 2000n, max: 2n ** 63n + 1999n });
  assert.equal(file.range(at("items")), undefined);
  assert.equal(open("no-statistics").range(at("id")), undefined);
});

test("a lookup reads a small part of the file", () => {
  const hints = [hint("id", "equal", 2345n)];
  const flat = positions(file.fields).filter((column) => column !== at("pair"));
  const { bytesRead } = costOf(() => assert.ok(file.read([2], flat, { hints }).length <= 100));
  assert.ok(bytesRead > 0 && bytesRead < costOf(() => file.read([2], flat)).bytesRead / 2);
  assert.ok(costOf(() => readAll(file)).bytesRead > statSync(file.path).size / 2);
  assert.equal(file.read([0, 1], flat, { hints }).length, 0);
  assert.equal(file.read([0, 1], []).length, 2000);
});

testOnDevices("skipping keeps every wanted row, whole and in order", () => {
  const whole = readAll(file).columns.map(valuesOf);
  const random = randomNumbers(5);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const randomCondition = () => {
    const name = pick(["id", "unsigned", "real", "price", "text", "wave", "city"]);
    const test = pick([...Object.keys(HOLDS), "is_null", "is_valid"]);
    const column = whole[at(name)];
    if (!HOLDS[test]) return [hint(name, test), (row) => (column[row] === null) === (test === "is_null")];
    const present = column.filter((value) => value !== null);
    const values = Array.from({ length: test === "is_in" ? 3 : 1 }, () => pick(present));
    const keys = values.map((value) => key(name, value));
    return [hint(name, test, ...values), (row) => column[row] !== null && HOLDS[test](key(name, column[row]), keys)];
  };
  let pagesSkipped = 0;
  for (let round = 0; round < 30; round++) {
    const conditions = Array.from({ length: 1 + (round % 2) }, randomCondition);
    const hints = conditions.map(([each]) => each);
    const groups = file.rowGroupsFor(hints);
    const table = file.read(groups, positions(file.fields), { hints, keepsEncoding: round % 3 === 0 });
    const rows = valuesOf(table.columns[0]).map(Number);
    const isWanted = (row) => conditions.every(([, holds]) => holds(row));
    assert.deepEqual(rows.filter(isWanted), positions(whole[0]).filter(isWanted));
    table.columns.forEach((column, i) => {
      assert.deepEqual(
        valuesOf(column),
        rows.map((row) => whole[i][row]),
      );
    });
    if (table.length < groups.length * 1000) pagesSkipped++;
  }
  assert.ok(pagesSkipped > 5);
});

test("batches are loaded one ahead, and hold nothing once their reading is closed", () => {
  const requests = positions(file.rowGroups).map((group) => ({ rowGroups: [group], columns: [at("id"), at("text")] }));
  const held = () => [readdirSync("/dev/fd").length, stats().liveBytes];
  const bytesForFirst = (settings) =>
    costOf(() =>
      scoped(() => {
        const [first] = file.batches(requests, settings);
        assert.equal(first.length, 1000);
      }),
    ).bytesRead;
  const before = held();
  const [alone, withNext] = [{ mayStopEarly: true }, {}].map(bytesForFirst);
  assert.ok(withNext > 1.5 * alone && withNext < 2.5 * alone, `${alone} and ${withNext} bytes`);
  assert.ok(held().every((now, i) => now <= before[i]));
  const ids = [...file.batches(requests)].flatMap(({ columns }) => valuesOf(columns[0]).map(Number));
  assert.deepEqual(ids, positions(ids));
  assert.equal(ids.length, 4000);
});

test("a page index that saves nothing is soon left unread, except where a range ends", () => {
  const many = open("many-groups");
  const read = (name, test, value) => {
    const column = many.fields.findIndex((field) => field.name === name);
    const hints = [{ column, test, values: fromValues([value], many.fields[column].type) }];
    return many.read(many.rowGroupsFor(hints), [], { hints }).length;
  };
  const useless = costOf(() => assert.equal(read("noise", "greater", 3n), 4000)).bytesRead;
  const useful = costOf(() => assert.equal(read("wave", "less", 20n), 40 * 20)).bytesRead;
  assert.ok(useless < useful / 3, `${useless} and ${useful} bytes`);
  assert.equal(read("id", "less", 2220n), 2220);
});

testOnDevices("dictionaries are kept on request, and those of several row groups are merged", () => {
  const columns = [at("city"), at("text"), at("id")];
  for (const groups of [[1], [3, 0, 1]]) {
    const [plain, kept] = [false, true].map((keepsEncoding) => file.read(groups, columns, { keepsEncoding }));
    assert.deepEqual(
      kept.fields.map(({ type }) => type.id),
      ["dictionary", "string", "int64"],
    );
    assert.deepEqual(kept.columns.map(valuesOf), plain.columns.map(valuesOf));
    const distinct = new Set(valuesOf(plain.columns[0]).filter((value) => value !== null));
    assert.equal(kept.columns[0].chunks[0].dictionary.length, distinct.size);
  }
});
