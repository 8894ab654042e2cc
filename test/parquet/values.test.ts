import assert from "node:assert/strict";
import { join } from "node:path";
import { beforeAll, onTestFinished, test } from "vitest";
import { eachCompiledTogether, loadListeners } from "#src/device/compile.js";
import { openParquet } from "#src/io/parquet/index.js";
import { parquetKernels } from "#src/io/parquet/warm.js";
import { testOnDevices } from "../support/engine.js";
import { assertReads, assertSkipsSoundly, expectedIn, stemsIn, written } from "./files.js";

const folder = written("values");
const stems = stemsIn(folder, ".parquet");
const expected = {};
beforeAll(async () => {
  for (const stem of stems) expected[stem] = await expectedIn(join(folder, `${stem}.arrows`));
});

testOnDevices("every type, encoding, page version and codec reads as in pyarrow, on set-up's kernels", (device) => {
  assert.ok(stems.length > 30);
  eachCompiledTogether(parquetKernels(device), (step) => step());
  const missed = [];
  const listener = (own, { file }) => own === device && file.path.startsWith("parquet/") && missed.push(file.path);
  loadListeners.add(listener);
  onTestFinished(() => void loadListeners.delete(listener));
  eachCompiledTogether(stems, (stem) => {
    const file = openParquet(join(folder, `${stem}.parquet`));
    assert.ok(file.fields.every((_, column) => file.canDecode(column)));
    assertReads(file, expected[stem]);
  });
  assert.deepEqual(missed, []);
});

test("the statistics of no type lose a row", () => {
  for (const stem of ["dictionary-v2", "plain-v2"]) assertSkipsSoundly(openParquet(join(folder, `${stem}.parquet`)));
});
