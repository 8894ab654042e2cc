// Results of 16 MiB or more are written past the CPU's cache, by other code than shorter ones.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as bh from "broadhead";
import { afterAll, test } from "vitest";
import { pinTier } from "#src/device/tiers.js";

process.env.BROADHEAD_DEVICE = "cpu";

const folder = mkdtempSync(join(tmpdir(), "broadhead-streaming-"));
afterAll(() => rmSync(folder, { recursive: true }));

/** It ends within a tile. */
const ROWS = 2 ** 22 + 37;
const numbers = Int32Array.from({ length: ROWS }, (_, i) => (Math.imul(i, 0x9e3779b1) >> 20) + 7);

const sameBytes = (column, expected) =>
  Buffer.from(column.toArrow().toArray().slice().buffer).equals(Buffer.from(expected.buffer));

test.each(["generic", "fused"])("a long map gives every value, on %s kernels", (tier) => {
  const column = bh.array(numbers);
  const [negated, widened] = pinTier(tier, () => [column.negate(), column.cast("float64")]);
  assert.ok(
    sameBytes(
      negated,
      numbers.map((value) => -value),
    ),
  );
  assert.ok(sameBytes(widened, Float64Array.from(numbers)));
});

test("long dictionary-encoded columns of a Parquet file are read back whole", async () => {
  const [path, wide] = [join(folder, "long.parquet"), BigInt64Array.from(numbers, BigInt)];
  await bh.table({ narrow: numbers, wide }).write(path);
  const table = await bh.read(path);
  assert.ok(sameBytes(table.column("narrow"), numbers));
  assert.ok(sameBytes(table.column("wide"), wide));
});
