import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, test } from "vitest";
import { startJupyter } from "../support/jupyter.js";

const jupyter = await startJupyter();
afterAll(() => jupyter.stop());
const book = await jupyter.open();

await book.ok(`
  interface Airport {
    /** Three letters. */
    code: string;
    country: string;
  }
  /** The distance in miles. @param from Where the flight starts. */
  function distance(from: Airport, unit: "mile" | "metre" = "mile"): number { return 0 }
  const airports: Airport[] = [];
  const parsed = JSON.parse('{ "outer": { "alpha": 1, "also": 2, "a b": 3 } }');`);

test("completion goes by type, across cells, without running anything", async () => {
  assert.deepEqual(await book.matches("airports[0].co‸"), ["code", "country"]);
  assert.deepEqual(await book.matches("airports.map((a) => distance(a).toFi‸)"), ["toFixed"]);
  assert.deepEqual(await book.matches('distance(airports[0], "me‸'), ["metre"]);
  assert.deepEqual(await book.matches("const local = 1;\nairp‸ + local"), ["airports"]);
  assert.deepEqual(await book.matches("let a: Airp‸"), ["Airport"]);
  assert.deepEqual(await book.matches("%%time\ndisplay.ht‸"), ["html"]);
  assert.deepEqual(await book.matches('import { readFileS‸ } from "node:fs"'), ["readFileSync"]);
  assert.deepEqual(await book.matches("%%p‸"), ["%%python"]);
  const [{ type, signature }] = (await book.complete("airports[0].cod‸")).metadata._jupyter_types_experimental;
  assert.deepEqual([type, signature], ["property", "(property) Airport.code: string"]);
});

test("a redeclared name has its new type, and an untyped value its live members", async () => {
  await book.ok("const thing = 1");
  await book.ok("const thing = { tonnes: 1 }");
  assert.deepEqual(await book.matches("thing.to‸"), ["tonnes"]);
  assert.deepEqual(await book.matches("parsed.outer.a‸"), ["alpha", "also"]);
});

test("a string completes as a path", async () => {
  mkdirSync(join(jupyter.folder, "data/older"), { recursive: true });
  for (const name of ["it's.csv", ".hidden"]) writeFileSync(join(jupyter.folder, "data", name), "");
  assert.deepEqual(await book.matches('await bh.read("‸")'), ["data/"]);
  assert.deepEqual(await book.matches("bh.scan('data/‸"), ["data/it\\'s.csv", "data/older/"]);
  assert.deepEqual(await book.matches('const path = "./data/.h‸'), ["./data/.hidden"]);
  assert.deepEqual(await book.matches('bh.read("nowhere/‸'), []);
});

test("the first completion of a name does not wait for TypeScript to load", async () => {
  const fresh = await jupyter.open();
  await fresh.ok("const flights = 1");
  assert.deepEqual(await fresh.matches("fligh‸"), ["flights"]);
});

test("cursor positions count code points", async () => {
  const { matches, cursor_start, cursor_end } = await book.complete('"😀😀"; airports.len‸; "😀"');
  assert.deepEqual([matches, cursor_start, cursor_end], [["length"], 15, 18]);
  assert.match(await book.inspect('"😀😀😀😀😀😀"; d‸istance'), /distance\(from/);
});

test("inspection gives the signature and the JSDoc", async () => {
  const text = await book.inspect("distance‸");
  assert.equal(
    text,
    'function distance(from: Airport, unit?: "mile" | "metre"): number\n\nThe distance in miles.\n\n@param from Where the flight starts.',
  );
  assert.match(await book.inspect("distance(airports[0], ‸"), /^distance\(from: Airport, .*\n\nThe distance in miles/);
  assert.match(await book.inspect("airports[0].co‸de"), /code: string\n\nThree letters/);
  assert.match(await book.inspect("display‸"), /Shows a value under the cell/);
  assert.equal(await book.inspect("nowhere‸"), undefined);
  assert.equal((await book.ok("distance?")).reply.payload[0].data["text/plain"], text);
});
