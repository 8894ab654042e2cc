// The formats themselves are tested from Python, over both links.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import * as bh from "broadhead";
import { afterAll, test, vi } from "vitest";
import { progressShower } from "#src/io/progress.js";
import { EVERY_TYPE, sample } from "../support/every-type.js";

const folder = mkdtempSync(join(tmpdir(), "broadhead-files-"));
afterAll(() => rmSync(folder, { recursive: true }));

test("every type is written to an Arrow file and read back", async () => {
  const columns = EVERY_TYPE.map((entry) => [entry.name, bh.array(sample(entry, 40).rows, entry.type)]);
  const table = bh.table(Object.fromEntries(columns)).slice(3, 30);
  const url = pathToFileURL(join(folder, "every type.arrow"));
  await table.write(url);
  const back = await bh.read(url);
  assert.deepEqual(
    back.schema.map(({ type }) => bh.typeName(type)),
    table.columnNames,
  );
  assert.deepEqual(back.toArray(), table.toArray());
});

test("a scan is filtered into another file, can be read again, and leaves no descriptor open", async () => {
  const [source, target] = ["in.csv", "out.parquet"].map((name) => join(folder, name));
  writeFileSync(source, "n;price\n1;1,5\n2;2,5\n");
  const dear = (await bh.scan(source, { types: { n: "int8" } })).filter(bh.col("price").greater(2));
  await dear.write(target);
  // The threads that decompress Parquet have descriptors of their own, but none for a file.
  const openFiles = () =>
    readdirSync("/dev/fd").filter((fd) => statSync(`/dev/fd/${fd}`, { throwIfNoEntry: false })?.isFile());
  const open = openFiles().length;
  for (let round = 0; round < 5; round++) {
    assert.deepEqual((await bh.read(target)).toArray(), [{ n: 2, price: 2.5 }]);
    assert.deepEqual((await dear.head(1).collect()).toArray(), [{ n: 2, price: 2.5 }]);
  }
  assert.ok(openFiles().length <= open);
});

test("a wrong path, format or option is named", async () => {
  const at = (name, content) => {
    if (content) writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
  const table = bh.table({ a: [1] });
  for (const [attempt, cause] of [
    [() => bh.read(at("missing.csv")), /missing.csv: there is no such file/],
    [() => bh.read(folder), /Pick the files with a glob/],
    [() => bh.read("s3://bucket/a.csv"), /takes a file on this machine/],
    [() => bh.read(at("a.xlsx", "PK\x03\x04")), /spreadsheet/],
    [() => bh.read(at("a.dat", "a,b")), /does not tell its format/],
    [() => bh.read(at("a.parquet", "a,b\n1,2\n3,4\n")), /as Parquet: .*truncated or damaged/],
    [() => bh.read(at("a.dat"), { format: "xml" }), /format must be one of arrow/],
    [() => bh.read(at("a.csv", "a"), { types: { a: "itn8" } }), /"itn8" is no type/],
    [() => table.write(at("no/such.csv")), /Cannot write .*no such file or folder/],
    [() => table.write(folder, { format: "csv" }), /it is a folder/],
    [() => table.write(at("b.json")), /does not tell its format/],
    [() => table.write(at("b.arrow"), { compression: "snappy" }), /one of none, lz4, zstd, not/],
  ]) {
    await assert.rejects(attempt, { name: "BroadheadError", message: cause });
  }
});

test("a CSV that was not read as it may seem says so, in one warning", async (_t) => {
  const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  const warningsOf = async (text, options) => {
    warn.mockClear();
    writeFileSync(join(folder, "odd.csv"), text);
    await bh.read(join(folder, "odd.csv"), options);
    return warn.mock.calls.map(([message]) => message);
  };
  const text = "name,zip,price,share\na,00501,$1,5%\n,,,\nb,10001,#DIV/0!,7%\nTotal,,$3,12%\n";
  const [warning, ...others] = await warningsOf(text);
  assert.deepEqual(others, []);
  assert.match(warning, /^In .*odd.csv, the column 'price' is read as text, because '#DIV\/0!' is not a plain number/);
  assert.match(warning, /'share' is read as text, because '5%'.*only separators are skipped: 1.*called 'Total'/s);
  const told = { types: { price: "string", share: "string" }, keepEmptyRows: false };
  assert.deepEqual(await warningsOf(text.replace("Total", "c"), told), []);
});

test("progress shows only once a read is long, and is then removed", (_t) => {
  let now = 0;
  vi.spyOn(performance, "now").mockImplementation(() => now);
  const shown = [];
  const show = progressShower("a.csv", () => (text) => shown.push(text));
  for (now of [900, 1100, 1150]) show({ rows: now * 10, bytes: 5e6, totalBytes: 2e7 });
  show();
  assert.deepEqual(shown, ["Reading a.csv: 25% of 20 MB, 11,000 rows", ""]);
});

test("the process exits cleanly while Python holds our buffers and we hold a file's", () => {
  const script = `
    import * as bh from "broadhead";
    import { python } from "#src/python/index.js";
    await bh.table({ x: [1, 2] }).write(process.argv[1]);
    globalThis.kept = await bh.read(process.argv[1]);
    const session = await python();
    await session.set("both", kept.withColumns({ y: bh.col("x").add(1) }));
    await session.exec("import atexit; held = both.to_arrow(); atexit.register(lambda: print(held['y'].to_pylist()))");`;
  const args = ["--input-type=module", "-e", script, join(folder, "held.arrow")];
  assert.equal(execFileSync(process.execPath, args, { encoding: "utf8" }), "[2, 3]\n");
});

const SPELLINGS = {
  csv: (values) => `k,n\n${values.map((value) => `a,${value}\n`).join("")}`,
  jsonl: (values) => values.map((value) => `{"n": ${value || null}}\n`).join(""),
  json: (values) => `[${values.map((value) => `{"n": ${value || null}}`)}]`,
};

test.each(Object.keys(SPELLINGS))(
  "in %s, a whole number that is rounded among fractions is named in a warning",
  async (format) => {
    const warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
    const warningsOf = async (values, options) => {
      warn.mockClear();
      writeFileSync(join(folder, `large.${format}`), SPELLINGS[format](values));
      await bh.read(join(folder, `large.${format}`), options);
      return warn.mock.calls.map(([message]) => message).join();
    };
    const rounded = ["0.5", "", "9007199254740992", "-9007199254740993"];
    assert.match(
      await warningsOf(rounded),
      /'n' has fractions, so it is read as float64, which rounds '-9007199254740993'/,
    );
    assert.equal(await warningsOf(rounded, { types: { n: "decimal128(20, 1)" } }), "");
    assert.equal(await warningsOf(["0.5", "9007199254740992", "1e300", format === "csv" ? "inf" : "Infinity"]), "");
    // The two kinds of number lie in different blocks of the file.
    const padding = Array(20).fill(`7${" ".repeat(2 ** 20)}`);
    assert.match(await warningsOf(["9007199254740993", ...padding, "0.5"]), /rounds '9007199254740993'/);
  },
);
