import assert from "node:assert/strict";
import { col, table } from "broadhead";
import { afterEach, test, vi } from "vitest";
import { showProgressWith } from "#src/io/progress.js";

const numbers = table({ n: new Int32Array(1000) });
const query = () => numbers.filter(col("n").equal(0)).agg(col("n").sum());
const lines = [];
showProgressWith(() => (text) => lines.push(text));

/** Each look at the clock finds it this much later. */
function tickBy(milliseconds) {
  let now = 0;
  vi.spyOn(performance, "now").mockImplementation(() => ++now * milliseconds);
}
afterEach(() => {
  vi.restoreAllMocks();
  lines.length = 0;
});

test("a table that is slow to read shows its progress, and then removes it", () => {
  tickBy(2000);
  query().toArray();
  assert.deepEqual(lines.slice(-2), ["Computing: 100% of 1,000 rows", ""]);
});

test("a quick query shows nothing, nor does one whose caller takes its progress", async () => {
  tickBy(0);
  query().toArray();
  tickBy(2000);
  const heard = [];
  await query().collect({ onProgress: ({ total }) => heard.push(total) });
  assert.deepEqual([lines, heard.at(-1)], [[], 1000]);
});
