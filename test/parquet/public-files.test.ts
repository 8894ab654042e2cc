// Files that other writers made, from Apache Parquet's own test data.

import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { beforeAll, test } from "vitest";
import { eachCompiledTogether } from "#src/device/compile.js";
import { openParquet } from "#src/io/parquet/index.js";
import { root } from "../../scripts/shell.js";
import { testOnDevices } from "../support/engine.js";
import { describeUnless } from "../support/skip.js";
import { assertReads, assertSkipsSoundly, expectedIn, stemsIn, written } from "./files.js";

const SOURCE = join(root, "../shared/data/parquet-testing");

describeUnless(!existsSync(SOURCE) && "the files of apache/parquet-testing are absent", "parquet-testing", () => {
  const folder = written("public", SOURCE);
  const paths = new Map(readdirSync(SOURCE, { recursive: true }).map((name) => [basename(name), join(SOURCE, name)]));
  // pyarrow wraps the distant dates of the first, and ignores the checksums of the others.
  const stems = stemsIn(folder, ".arrows").filter((stem) => !/^int96_from_spark$|corrupt-checksum/.test(stem));
  const expected = {};
  beforeAll(async () => {
    for (const stem of stems) expected[stem] = await expectedIn(join(folder, `${stem}.arrows`));
  });

  testOnDevices("each file that pyarrow reads gives the same values", () => {
    assert.ok(stems.length > 0);
    eachCompiledTogether(stems, (stem) => assertReads(openParquet(paths.get(`${stem}.parquet`)), expected[stem]));
  });

  test("no statistics, truncated or with NaN, lose a row", () => {
    for (const stem of stems) assertSkipsSoundly(openParquet(paths.get(`${stem}.parquet`)));
  });

  testOnDevices("Spark's distant INT96 dates are kept", () => {
    const file = openParquet(paths.get("int96_from_spark.parquet"));
    assert.deepEqual(file.fields[0].type, { id: "timestamp", unit: "us" });
    const [data] = file.read([0], [0]).columns[0].chunks;
    const microseconds = (row) => data.buffers[0].view().getBigInt64(row * 8, true);
    assert.equal(microseconds(2), BigInt(Date.parse("9999-12-31T03:00:00Z")) * 1000n);
    assert.equal(microseconds(5), 9089380393200000000n);
  });
});
