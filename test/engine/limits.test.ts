// The limits of docs/limits.md. Each refusal is made in a process with a small heap, and must leave it small.

import assert from "node:assert/strict";
import { closeSync, ftruncateSync, mkdtempSync, openSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as broadhead from "broadhead";
import { test } from "vitest";
import { arrayData, oneChunk } from "#src/arrow/data.js";
import { DataBuffer } from "#src/device/buffer.js";
import { HostMemory } from "#src/device/host-memory.js";
import { wrapColumn } from "#src/frame/column.js";
import { inChild } from "../support/child.js";
import { testUnless } from "../support/skip.js";

// The refusals are sent to a child as text. Vitest renames an import wherever it is used, but not a variable.
const bh = broadhead;

const MOST_MEGABYTES = 300;

const range = (length) => Array.from({ length }, (_, i) => i);
const nested = (depth, start, wrap) => range(depth).reduce((inner) => wrap(inner), start);
const listType = (type) => ({ id: "list", item: { name: "item", type, nullable: true } });
const tree = (depth) => (depth > 0 ? tree(depth - 1).add(tree(depth - 1)) : bh.col("a"));
const table = bh.table({ a: [1, 2], text: ["a", "b"] });
const search = (name, pattern) => bh.call(name, [table.column("text")], { pattern });
const cycle = (value, link) => Object.assign(value, link(value));
const SHARED = Object.entries({ range, nested, listType, search, cycle });

const ROWS = /has \d{10,} rows, but the limit is 4294967295/;
const VALUES = /plain values, but the limit is 100000000/;
const PATTERN = /has \d+ characters, but the limit is 100000/;
const REFUSALS = [
  [() => bh.call("random", [], { length: 2 ** 32 }), ROWS],
  [() => table.column("a").inversePermutation({ maxIndex: 2 ** 40 }), ROWS],
  [() => bh.concat(Array(5000).fill(bh.table({ a: new Int8Array(1e6) }))).numRows, ROWS],
  [() => bh.table({ a: new Int8Array(1e5) }).join(bh.table({ a: new Int8Array(1e5) }), "a").numRows, ROWS],
  [() => bh.call("random", [], { length: 2 ** 32 - 1 }), /Out of host memory: 34360 MB more/],
  [() => bh.array(Array(2 ** 32 - 1)), VALUES],
  [() => bh.array([Array(2 ** 32 - 1)], "list<int8>"), VALUES],
  [() => bh.array([null], "fixed_size_list<int8>[2000000000]"), VALUES],
  [() => bh.concat(Array(101).fill(bh.table({ a: new Int8Array(1e6) }))).toArray(), VALUES],
  [() => bh.array(Array(5e4).fill(Array(1e3).fill(0))), /heap of \d+ MiB has no room/],
  [() => bh.array([nested(65, 1, (item) => [item])]), /nest more than 64 deep/],
  [() => bh.array([nested(1e5, 1, (item) => ({ item }))]), /nest more than 64 deep/],
  [() => bh.array([cycle([], (list) => [list, list])]), /contain themselves/],
  [() => bh.array([cycle({}, (parent) => ({ children: range(99).map(() => ({ parent })) }))]), /contain themselves/],
  [() => bh.array([], `${"list<".repeat(1e5)}int8${">".repeat(1e5)}`), /^.{0,300}nests more than 64 deep/],
  [() => bh.array([], nested(1e5, { id: "int8" }, listType)), /type can nest 64 deep/],
  [() => table.column("a").cast(nested(65, { id: "int8" }, listType)), /type can nest 64 deep/],
  [() => nested(65, table.column("a"), (column) => column.makeStruct()), /type can nest 64 deep/],
  [() => nested(501, bh.col("a"), (expr) => expr.negate()), /nest 500 calls deep/],
  [() => table.column("a").coalesce(...range(1000)), /1001 arguments, but the limit is 1000/],
  [() => search("match_substring_regex", "a".repeat(100_001)), PATTERN],
  [() => search("match_like", "%_".repeat(5e6)), PATTERN],
  [() => bh.array([0], "timestamp[s]").strftime({ format: "%c".repeat(5e6) }), PATTERN],
  [() => search("match_substring_regex", "[a-z]{1000}".repeat(3000)), /expression too large/],
  [() => search("match_substring_regex", `${"(".repeat(4e4)}a${")".repeat(4e4)}`), /nests too deeply/],
];

const { value: outcomes } = await inChild(
  `(bh) => {
    const table = bh.table({ a: [1, 2], text: ["a", "b"] });
    ${SHARED.map(([name, helper]) => `const ${name} = ${helper};`).join("\n")}
    return [${REFUSALS.map(([work]) => work)}].map((work) => {
      let error = {};
      try { work() } catch (thrown) { error = thrown }
      const megabytes = process.resourceUsage().maxRSS / 1000;
      return { name: error.name, message: error.message, megabytes, sum: Number(table.column("a").sum()) };
    });
  }`,
  { env: { NODE_OPTIONS: "--max-old-space-size=200", BROADHEAD_HOST_MEMORY: String(MOST_MEGABYTES * 1e6) } },
);

REFUSALS.forEach(([work, cause], i) => {
  test(`${String(work).replace("() => ", "").replace(/\s+/g, " ")} is refused`, () => {
    const { name, message, megabytes, sum } = outcomes[i];
    assert.match(message, cause);
    assert.deepEqual([name, sum], ["BroadheadError", 3]);
    assert.ok(megabytes < MOST_MEGABYTES, `The process has had ${megabytes} MB.`);
  });
});

test("one value that is too long for kernels is refused, unless it is null", () => {
  const offsets = (...ends) => DataBuffer.of(BigInt64Array.from([0, ...ends], BigInt));
  const columnOf = (...parts) => wrapColumn(oneChunk(arrayData(...parts)));
  // A file that is all a hole takes neither disk nor memory.
  const folder = mkdtempSync(join(tmpdir(), "broadhead-"));
  const file = openSync(join(folder, "hole"), "w+");
  rmSync(folder, { recursive: true });
  ftruncateSync(file, 2 ** 32 + 6);
  const bytes = DataBuffer.onHost(HostMemory.mapFile(file, 2 ** 32 + 6));
  closeSync(file);
  const { type } = bh.array([], "large_binary");
  const tooLong = columnOf(type, 2, [offsets(2 ** 32 + 5, 2 ** 32 + 6), bytes]);
  const message = /value has 4294967301 bytes, but the limit is 4294967295/;
  assert.throws(() => tooLong.binaryLength(), { kind: "capacity", message });
  assert.throws(() => tooLong.filter([true, false]), { kind: "capacity", message });
  assert.deepEqual(tooLong.slice(1).binaryLength().toArray(), [1n]);
  const underNull = columnOf(type, 2, [offsets(2 ** 32 + 5, 2 ** 32 + 6), bytes], DataBuffer.of(Uint32Array.of(2)));
  assert.deepEqual(underNull.binaryLength().toArray(), [null, 1n]);
  const longest = columnOf(type, 2, [offsets(2 ** 32 - 1, 2 ** 32 + 6), bytes]);
  assert.deepEqual(longest.binaryLength().toArray(), [2n ** 32n - 1n, 7n]);

  const lists = bh.array([], "large_list<null>").type;
  const key = columnOf(lists, 1, [offsets(2 ** 30)], undefined, [arrayData(lists.item.type, 2 ** 30, [])]);
  assert.throws(() => key.unique(), {
    kind: "capacity",
    message: /key has 1073741824 items, but the limit is 1073741823/,
  });
});

test("what is at a limit is computed", () => {
  const deep = nested(64, 1n, (item) => [item]);
  const lists = bh.array([deep]);
  assert.deepEqual(bh.array(lists.toArray(), lists.type).toArray(), [deep]);
  const [row] = table.select({ deep: nested(500, bh.col("a"), (expr) => expr.negate()), wide: tree(10) }).toArray();
  assert.deepEqual(row, { deep: 1n, wide: 1024n });
  assert.deepEqual(search("match_substring_regex", `[${"b".repeat(99_998)}]`).toArray(), [false, true]);
});

test("a wide table's aggregates are not limited", () => {
  const names = range(300).map((i) => `c${i}`);
  const wide = bh.table({ key: ["x", "x"], ...Object.fromEntries(names.map((name, i) => [name, [i, 1]])) });
  const maxima = names.map((name) => bh.col(name).max());
  const expected = Object.fromEntries(names.map((name, i) => [name, BigInt(Math.max(i, 1))]));
  assert.deepEqual(wide.agg(...maxima).toArray(), [expected]);
  assert.deepEqual(
    wide
      .groupBy("key")
      .agg(...maxima)
      .toArray(),
    [{ key: "x", ...expected }],
  );
});

testUnless(process.platform !== "linux" && "needs Linux", "what the system does not have is refused", async () => {
  const { value } = await inChild(async (bh) => {
    process.getBuiltinModule("node:os").freemem = () => 1e8;
    process.getBuiltinModule("node:module").syncBuiltinESMExports();
    return (async () => bh.call("random", [], { length: 2e7 }).length)().catch((error) => error.message);
  });
  assert.match(value, /Out of host memory: 160 MB more are needed/);
});

test("the pool keeps only its share of the limit", async () => {
  const work = (bh) => {
    const values = new Float64Array(2e6).fill(1);
    const columns = Array.from({ length: 10 }, () => bh.array(values));
    const before = process.memoryUsage.rss();
    for (const column of columns) column.dispose();
    return before - process.memoryUsage.rss();
  };
  const { value: returned } = await inChild(work, { env: { BROADHEAD_HOST_MEMORY: "3.2e8" } });
  assert.ok(returned > 1e8, `${returned} bytes went back to the system.`);
});

test("a wrong memory limit names itself", async () => {
  await assert.rejects(
    inChild(() => 0, { env: { BROADHEAD_HOST_MEMORY: "8G" } }),
    /"8G", but must be bytes/,
  );
});
