import assert from "node:assert/strict";
import * as bh from "broadhead";
import { col, lit } from "broadhead";
import { testOnDevices } from "../support/engine.js";
import "../support/unoptimised.js";

testOnDevices("an ordered categorical sorts and compares in its declared order", async () => {
  const level = (name) => col(name).cut([1, 2], { labels: ["low", "medium", "high"] });
  const made = bh.table({ k: [1, 1, 2, 2, 1], a: [3, 1, null, 2, 2], b: [2, 2, 2, 3, 2] });
  const table = await made.withColumns(level("a"), level("b")).collect();
  const parts = [table.slice(0, 2), table.slice(2)];
  const [a, b] = [col("a"), col("b")];
  for (const frame of [table, bh.concat(parts), await bh.stream(parts)]) {
    const values = async (result) => (await result.collect()).column(0).toArray({ integers: "number" });
    assert.deepEqual(await values(frame.sort("a").select("a")), ["low", "medium", "medium", "high", null]);
    assert.deepEqual(await values(frame.groupBy("k").topK(1, "a").select("a")), ["high", "medium"]);
    assert.deepEqual(await values(frame.select(a.greater("low"))), [true, false, null, true, true]);
    assert.deepEqual(await values(frame.select(lit("medium").le(a))), [true, false, null, true, true]);
    assert.deepEqual(await values(frame.select(a.lt(b))), [false, true, null, true, false]);
    assert.deepEqual(await values(frame.select(a.rank("dense"))), [3, 1, null, 2, 2]);
    assert.deepEqual(await values(frame.select(col("k").cumCount().over({ orderBy: "a" }))), [4, 1, 5, 2, 3]);
    assert.deepEqual(await values(frame.groupBy("k").agg(a.max()).select("a")), ["high", "medium"]);
    assert.deepEqual(await values(frame.groupBy("a").agg(bh.countAll()).sort("a")), ["low", "medium", "high", null]);
    assert.deepEqual(await values(frame.agg(a.min())), ["low"]);
  }
  assert.deepEqual(table.head(0).sort("a").filter(a.gt("low")).agg(a.max()).toArray(), [{ a: null }]);
  assert.throws(() => table.filter(a.gt("huge")).numRows, /'huge' is not one of the ordered categories/);
});
