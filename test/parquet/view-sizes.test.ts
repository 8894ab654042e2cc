// Views that repeat one long string can stand for more bytes than 32-bit offsets reach.

import assert from "node:assert/strict";
import { arrayData } from "#src/arrow/data.js";
import { types } from "#src/arrow/type.js";
import { DataBuffer } from "#src/device/buffer.js";
import { fitsOffsets } from "#src/io/parquet/decode/strings.js";
import { operation } from "#src/primitives/routing/operation.js";
import { testOnDevices } from "../support/engine.js";

/** Only the sizes are read, so the views need no strings behind them. */
function fits(sizes) {
  const views = DataBuffer.of(Uint32Array.from(sizes.flatMap((size) => [size, 0xffffffff, 0, 7])));
  return operation({ name: "sum" }, [], () => fitsOffsets(arrayData(types.binary_view, sizes.length, [views])));
}

testOnDevices("strings fit 32-bit offsets up to 2^31 - 1 bytes in all", () => {
  const most = Array(2047).fill(2 ** 20);
  assert.equal(fits([...most, 0, 2 ** 20 - 1]), true);
  assert.equal(fits([...most, 0, 2 ** 20]), false);
  assert.equal(fits([...most, ...most, 2 ** 21]), false);
});
