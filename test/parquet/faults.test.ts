import assert from "node:assert/strict";
import { appendFileSync, copyFileSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as bh from "broadhead";
import { test } from "vitest";
import { sliceArray } from "#src/arrow/data.js";
import { toValues } from "#src/arrow/values.js";
import { scoped } from "#src/device/buffer.js";
import { interruptFlag } from "#src/device/interrupt.js";
import { openParquet } from "#src/io/parquet/index.js";
import { root } from "../../scripts/shell.js";
import { inChild } from "../support/child.js";
import { testOnDevices } from "../support/engine.js";
import { readAll, valuesOf, written } from "./files.js";

const folder = written("faults");
const pathOf = (stem) => join(folder, `${stem}.parquet`);

function changed(stem, change) {
  writeFileSync(pathOf("changed"), change(readFileSync(pathOf(stem))));
  return pathOf("changed");
}

function withFooter(footer) {
  const size = new Uint8Array(Uint32Array.of(footer.length).buffer);
  return Buffer.concat([Buffer.from("PAR1"), Buffer.from(footer), size, Buffer.from("PAR1")]);
}

test("a flipped bit under a checksum is an error that names the file and the column, and nothing leaks", () => {
  assert.equal(readAll(openParquet(pathOf("checksum"))).length, 1000);
  const file = openParquet(changed("checksum", (bytes) => bytes.fill(bytes[500] ^ 4, 500, 501)));
  const [descriptors, live] = [readdirSync("/dev/fd").length, bh.stats().liveBytes];
  assert.throws(() => readAll(file), {
    kind: "invalid",
    message: /changed.parquet as Parquet: in the column "n", the page at byte \d+ does not match its checksum/,
  });
  assert.equal(readdirSync("/dev/fd").length, descriptors);
  assert.ok(bh.stats().liveBytes <= live);
});

test("a file without a sound footer says what is wrong", () => {
  const hugeList = [0xf9, 0x80, 0x80, 0x80, 0x0f];
  for (const [change, message] of [
    [() => "", /it has only 0 bytes/],
    [(bytes) => bytes.subarray(0, -20), /does not end with Parquet's marker/],
    [(bytes) => bytes.fill("E", bytes.length - 1), /it is encrypted/],
    [(bytes) => bytes.fill(0xff, bytes.length - 8, bytes.length - 4), /its footer lies outside the file/],
    [() => withFooter([0x19, ...Array(100).fill(hugeList).flat()]), /its footer is malformed/],
  ]) {
    assert.throws(() => openParquet(changed("checksum", change)), { message });
  }
});

test("a file that changes while its next batch is being loaded gives an error, and not that batch", () => {
  const path = join(folder, "overwritten.parquet");
  copyFileSync(pathOf("categories"), path);
  const batches = openParquet(path).batches([0, 1].map((group) => ({ rowGroups: [group], columns: [1] })));
  assert.equal(batches.next().value.length, 100);
  appendFileSync(path, "more");
  assert.throws(() => batches.next(), /it has changed since it was opened/);
});

test("an open file holds no descriptor, and notices that it has been rewritten or replaced", () => {
  const path = changed("checksum", (bytes) => bytes);
  const descriptors = readdirSync("/dev/fd").length;
  const files = Array.from({ length: 20 }, () => openParquet(path));
  assert.equal(readdirSync("/dev/fd").length, descriptors);
  const expected = { kind: "io", message: /changed.parquet as Parquet: it has changed since it was opened/ };
  changed("categories", (bytes) => bytes);
  assert.throws(() => readAll(files[0]), expected);
  const rewritten = openParquet(path);
  copyFileSync(path, pathOf("copy"));
  renameSync(pathOf("copy"), path);
  assert.throws(() => readAll(rewritten), expected);
});

test("an interrupt stops a read, and the next one works", () => {
  const file = openParquet(pathOf("checksum"));
  Atomics.store(interruptFlag, 0, 1);
  try {
    assert.throws(() => readAll(file), { kind: "interrupted" });
  } finally {
    Atomics.store(interruptFlag, 0, 0);
  }
  assert.equal(readAll(file).length, 1000);
});

test("a column that no kernel decodes says so, and leaves the others readable", () => {
  const file = openParquet(pathOf("list-view"));
  assert.deepEqual([file.canDecode(0), file.canDecode(1)], [false, true]);
  assert.throws(() => readAll(file), { kind: "unsupported", message: /no kernel decodes the column "view"/ });
  assert.deepEqual(valuesOf(file.read([0], [1]).columns[0]), [1n]);
});

test("pyarrow reads such a column beside the others, and only such a column needs Python", async () => {
  const path = pathOf("list-view");
  for (const table of [await bh.read(path), await (await bh.scan(path)).collect()]) {
    assert.deepEqual(table.toArray(), [{ view: [1, 2], n: 1n }]);
  }
  const work = async (bh, path) => [
    (await bh.read(path, { columns: ["n"] })).numRows,
    (await (await bh.scan(path)).select("n").collect()).numRows,
    await bh.read(path).then(
      () => "read",
      () => "refused",
    ),
  ];
  const { value } = await inChild(work, { args: [path], env: { BROADHEAD_PYTHON: join(folder, "no-python") } });
  assert.deepEqual(value, [1, 1, "refused"]);
});

testOnDevices("INT96 dates beyond the range of nanoseconds are read as microseconds", () => {
  const table = readAll(openParquet(pathOf("int96")));
  assert.deepEqual(
    table.fields.map(({ type }) => type.unit),
    ["us", "ns"],
  );
  assert.deepEqual(valuesOf(table.columns[0]), [new Date("9999-12-31"), null, new Date("1500-06-01")]);
  assert.deepEqual(valuesOf(table.columns[1]), Array(3).fill(new Date("2024-02-29")));
});

test("categories that overflow their indices when merged come in several chunks", () => {
  const { columns } = readAll(openParquet(pathOf("categories")));
  assert.deepEqual(
    columns[0].chunks.map(({ length }) => length),
    [100, 100],
  );
  const expected = ["a", "b"].flatMap((part) => Array.from({ length: 100 }, (_, i) => `${part} ${i}`));
  assert.deepEqual(valuesOf(columns[0]), expected);
  assert.deepEqual([valuesOf(columns[1]).length, columns[1].chunks.length], [200, 1]);
});

test("a process can exit while pages are being decompressed", async () => {
  const { value } = await inChild(
    (_, root, path) => {
      const require = process.getBuiltinModule("module").createRequire(`${root}/`);
      const file = require("#src/io/parquet/index.js").openParquet(path);
      const requests = [[0], [...file.rowGroups.keys()]].map((rowGroups) => ({ rowGroups, columns: [0] }));
      return file.batches(requests).next().value.length;
    },
    { args: [root, pathOf("zeros")], env: { BROADHEAD_THREADS: "16" } },
  );
  assert.equal(value, 2 ** 20);
});

test("a small file of much data is refused at the memory limit, before the memory is taken", async () => {
  const { value } = await inChild(
    (_, root, paths) => {
      const require = process.getBuiltinModule("module").createRequire(`${root}/`);
      const { openParquet } = require("#src/io/parquet/index.js");
      const messages = paths.map((path) => {
        try {
          const file = openParquet(path);
          return file.read([...file.rowGroups.keys()], [0]).length;
        } catch (error) {
          return `${error.kind}: ${error.message}`;
        }
      });
      return { messages, peak: process.resourceUsage().maxRSS * 1024 };
    },
    { args: [root, ["repeated-text", "zeros"].map(pathOf)], env: { BROADHEAD_HOST_MEMORY: "30000000" } },
  );
  for (const message of value.messages)
    assert.match(message, /^memory: Cannot read .*parquet as Parquet: Out of host memory/);
  // The text would take 1.5 GB.
  assert.ok(value.peak < 7e8, `${value.peak} bytes`);
});

// It comes last, because a child process inherits its parent's peak memory.
test("a row group with more text than offsets reach comes in several chunks", () => {
  scoped(() => {
    const [{ chunks, length }] = readAll(openParquet(pathOf("over-2-gib"))).columns;
    assert.deepEqual([length, chunks.length], [32_400, 2]);
    for (const chunk of chunks) {
      assert.deepEqual(toValues(sliceArray(chunk, chunk.length - 3, 3)), ["x".repeat(200_000), null, "y"]);
    }
  });
});
