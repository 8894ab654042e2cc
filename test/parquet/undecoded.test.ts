// After a filter or within a top-k, a scan decodes only the rows that are left. Its answers must be those of a table.

import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as bh from "broadhead";
import { test } from "vitest";
import { buffersIn } from "#src/device/buffer.js";
import { tableData } from "#src/frame/table.js";
import { written } from "./files.js";

const { col } = bh;
const folder = written("long-columns");
const pathOf = (stem) => join(folder, `${stem}.parquet`);
const keys = bh.table({ draw: [2999n, 5n, 7n, 1200n], name: ["a", "b", "c", "d"] });

const QUERIES = [
  (rows) => rows.filter(col("draw").lt(6)),
  (rows) => rows.filter(col("draw").lt(900), col("few").eq("a"), col("row").modulo(31).eq(0)),
  (rows) => rows.filter(col("row").modulo(79_999).eq(0)),
  (rows) => rows.filter(col("draw").modulo(2).eq(5)),
  (rows) => rows.filter(col("draw").lt(6)).sort("few", "draw"),
  (rows) => rows.sort("draw", { descending: true }).head(40),
  (rows) => rows.filter(col("draw").lt(30)).join(keys, "draw").tail(300),
  // The file is the build side here, so its rows are read in another order.
  (rows) =>
    rows.select("row").join(rows.filter(col("draw").lt(6)).withColumns({ row: col("row").mul(-1).add(79_999) }), "row"),
];

for (const stem of ["dictionary", "plain", "mixed"]) {
  test(`queries of ${stem} pages give what they do on the table`, async () => {
    const [table, stream] = [await bh.read(pathOf(stem)), await bh.scan(pathOf(stem))];
    for (const query of QUERIES) {
      const result = await query(stream).collect();
      assert.deepEqual(result.toArray(), query(table).toArray(), String(query));
      assert.deepEqual(result.schema, query(table).schema);
    }
    const twice = await bh.scan([pathOf(stem), pathOf("plain")]);
    const [query] = QUERIES;
    assert.deepEqual((await query(twice).collect()).toArray(), query(bh.concat([table, table])).toArray());
  });
}

test("damage that is found late still names the file and the column", async () => {
  const bytes = readFileSync(pathOf("sevens"));
  // The codes 0 to 6 and then 0, in three bits each. All ones are the code 7, which the dictionary lacks.
  const start = bytes.indexOf(Buffer.from([0x88, 0xc6, 0x1a]));
  writeFileSync(pathOf("damaged"), bytes.fill(0xff, start, start + 3));
  const message =
    /damaged.parquet as Parquet: in the column "code", a page refers to a value that its dictionary lacks/;
  for (const paths of [pathOf("damaged"), [pathOf("sevens"), pathOf("damaged")]]) {
    const rows = (await bh.scan(paths)).filter(col("row").modulo(1000).eq(3));
    await assert.rejects(rows.collect(), { kind: "invalid", message });
  }
});

test("a join's prefetched pages are read once, and are dropped if its keys rule them out or it fails", async () => {
  const [large, small] = [await bh.scan(pathOf("plain")), await bh.scan(pathOf("sevens"))];
  const sumFor = async (wanted) => {
    const before = bh.stats().bytesRead;
    const query = large.join(small.filter(wanted), "row").agg(col("draw").sum());
    using result = await query.collect();
    return [result.toArray()[0].draw, bh.stats().bytesRead - before];
  };
  const draws = (await bh.read(pathOf("plain"), { columns: ["draw"] })).column("draw").toArray();
  const sumOf = (holds) => draws.reduce((sum, draw, row) => (holds(row) ? sum + draw : sum), 0n);
  const bytesOf = async (stream, ...names) => {
    const before = bh.stats().bytesRead;
    await stream.agg(...names.map((name) => col(name).sum())).collect();
    return bh.stats().bytesRead - before;
  };
  const once = (await bytesOf(large, "row", "draw")) + (await bytesOf(small, "row", "code"));
  await sumFor(col("code").eq(1));

  const [descriptors, live] = [readdirSync("/dev/fd").length, bh.stats().liveBytes];
  const [sum, read] = await sumFor(col("code").eq(3));
  assert.equal(
    sum,
    sumOf((row) => row % 7 === 3),
  );
  assert.ok(read < once * 1.1, `${read} of ${once}`);
  assert.equal(
    (await sumFor(col("row").gt(70_000)))[0],
    sumOf((row) => row > 70_000),
  );
  await assert.rejects(
    sumFor(
      col("code")
        .multiplyChecked(2n ** 62n)
        .gt(1),
    ),
    /overflow/,
  );
  assert.equal(readdirSync("/dev/fd").length, descriptors);
  assert.ok(bh.stats().liveBytes <= live + 4096);
});

test("a few rows of string views do not keep their file's pages alive", async () => {
  const text = bh.array(
    Array.from({ length: 80_000 }, (_, row) => `a text that is too long for a view, ${row}`),
    "string_view",
  );
  await bh.table({ text, row: Int32Array.from({ length: 80_000 }, (_, row) => row) }).write(pathOf("views"));
  const rows = await bh.scan(pathOf("views"));
  const few = await rows.filter(col("row").modulo(40_000).eq(1)).collect();
  assert.deepEqual(
    few.column("text").toArray(),
    [1, 40_001].map((row) => `a text that is too long for a view, ${row}`),
  );
  assert.ok([...buffersIn(tableData(few))].every(({ size }) => size < 1000));
});
