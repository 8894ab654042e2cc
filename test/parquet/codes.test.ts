// Queries work on the codes of dictionary pages, and give what they give on the values.

import "../support/unoptimised.js";
import assert from "node:assert/strict";
import { join } from "node:path";
import * as bh from "broadhead";
import { col } from "broadhead";
import { test, vi } from "vitest";
import { Batch } from "#src/exec/batch.js";
import { written } from "./files.js";

const path = join(written("coded"), "coded.parquet");
const city = col("city");

for (const [name, predicate, holds] of [
  ["a comparison", city.notEqual("Cork"), (value) => value !== null && value !== "Cork"],
  ["a search", city.matchSubstring("n"), (value) => value?.includes("n")],
  [
    "a test that null passes",
    city.isNull().orKleene(city.equal("Town 1")),
    (value) => [null, "Town 1"].includes(value),
  ],
]) {
  test(`${name} keeps the same rows and groups`, async () => {
    const wanted = (await bh.read(path)).toArray().filter((row) => holds(row.city));
    const kept = (await bh.scan(path)).filter(predicate);
    const rows = await kept.collect();
    assert.deepEqual([rows.schema[0].type, rows.toArray()], [{ id: "string" }, wanted]);
    const sums = new Map();
    for (const row of wanted) sums.set(row.city, (sums.get(row.city) ?? 0n) + row.n);
    const groups = await kept.groupBy("city").agg({ n: col("n").sum() });
    assert.deepEqual(
      groups.toArray().map(({ city, n }) => [city, n]),
      [...sums],
    );
  });
}

test("a predicate is computed once for each of the six values, and once for null", async () => {
  const derive = vi.spyOn(Batch.prototype, "derive");
  await (await bh.scan(path)).filter(city.matchSubstring("n")).select("n").collect();
  assert.deepEqual(
    derive.mock.contexts.map(({ length }) => length),
    [7],
  );
  derive.mockRestore();
});
