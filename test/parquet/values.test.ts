import assert from "node:assert/strict";
import { join } from "node:path";
import { beforeAll, test } from "vitest";
import { eachCompiledTogether } from "#src/device/compile.js";
import { openParquet } from "#src/io/parquet/index.js";
import { testOnDevices } from "../support/engine.js";
import { assertReads, assertSkipsSoundly, expectedIn, stemsIn, written } from "./files.js";

const folder = written("values");
const stems = stemsIn(folder, ".parquet");
const expected = {};
beforeAll(async () => {
  for (const stem of stems) expected[stem] = await expectedIn(join(folder, `${stem}.arrows`));
});

testOnDevices("every type, encoding, page version and codec reads as in pyarrow", () => {
  assert.ok(stems.length > 30);
  eachCompiledTogether(stems, (stem) => {
    const file = openParquet(join(folder, `${stem}.parquet`));
    assert.ok(file.fields.every((_, column) => file.canDecode(column)));
    assertReads(file, expected[stem]);
  });
});

test("the statistics of no type lose a row", () => {
  for (const stem of ["dictionary-v2", "plain-v2"]) assertSkipsSoundly(openParquet(join(folder, `${stem}.parquet`)));
});
