import assert from "node:assert/strict";
import { afterAll, test } from "vitest";
import { startJupyter } from "../support/jupyter.js";

const jupyter = await startJupyter({ env: { BROADHEAD_DEVICE: "cpu" } });
afterAll(() => jupyter.stop());
const book = await jupyter.open();

await book.ok(`
  const t = bh.table({ o: ["SFO", "JFK"], d: [90, 5] });
  const [a, b] = [col("o").eq("SFO"), col("d").gt(15)];`);

test("JavaScript's operators on an expression are errors that show what to write", async () => {
  for (const [code, remedy] of [
    ['t.filter(col("o") === "SFO")', /`===`.*a\.eq\("value"\)/],
    ['t.filter("SFO" != t.column("o"))', /a Column.*a\.ne\(/],
    ["t.filter(!a)", /bh\.not\(a\)/],
    ["t.filter(a && b)", /bh\.and\(a, b\)/],
    ["t.filter(a || b)", /bh\.or\(a, b\)/],
    ["((table: bh.Table) => table.withColumns({ z: a && b }))(t)", /bh\.and/],
    ['const late = () => col("d").gt(1) || b; late()', /bh\.or/],
    ['t.select({ z: col("d").gt(1) ? 1 : 0 })', /bh\.when/],
    ['if (t.column("d").gt(1)) 1', /any\(\) or all\(\)/],
  ]) {
    const [heading, frame] = (await book.failure(code)).split("\n");
    assert.match(heading, remedy, code);
    assert.match(frame, /Cell \[\d+\]:1:\d+/, code);
  }
  assert.match((await book.ok("const both = a && b")).stderr, /^Warning: .*bh\.and.*\n +at Cell \[\d+\]:1:\d+\n$/);
});

test("the same operators still test whether a variable is set", async () => {
  const { stderr, data } = await book.ok(`
    let all
    for (const next of [a, b]) all = !all ? next : all && all.and(next)
    function pick(given) { return given || a }
    let count = 0
    count === 0 && count++
    const isMissing = all === undefined
    if (all && !isMissing) count++;
    [count, t.filter(all === undefined ? a : all, pick(b), all ?? b).select({ ...(a && { a }), n: 0 || 2 }).numRows]`);
  assert.deepEqual([stderr, data["text/plain"]], ["", "[ 2, 1 ]"]);
});

test("a method that does not exist gets the nearest name, or the missing await", async () => {
  assert.match(await book.failure('t.groupby("o")'), /not a function\. Did you mean "groupBy"\?/);
  assert.match(await book.failure('t.head(1).with_columns(col("o"))'), /Did you mean "withColumns"/);
  assert.match(await book.failure('col("d").astype("int8")'), /Did you mean "cast"/);
  assert.match(await book.failure('bh.concatstr("o")'), /Did you mean "concatStr"/);
  assert.match(await book.failure('col("o").str.contains("S")'), /no `str`/);
  assert.match(await book.failure("const later = (async () => t)(); later.head()"), /later is a promise. Put `await`/);
  assert.doesNotMatch(await book.failure("const own = {}; own.groupby()"), /Did you mean/);
});

test("a cast that fails while its table is shown names the cell and the line", async () => {
  await book.ok('const broken = t\n  .withColumns(col("o").cast("int32"));');
  assert.match(await book.failure("broken"), /SFO.*\n +at Cell \[\d+\]:2:\d+\n +2 \| +\.withColumns/);
});

test("a warning names its line", async () => {
  const { stderr } = await book.ok('for (const n of [1, 2])\n  t.select(col("d").divide(n))');
  assert.match(stderr, /^Warning: Dividing integers.*\n +at Cell \[\d+\]:2:\d+\n$/);
});
