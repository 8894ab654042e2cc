import assert from "node:assert/strict";
import { test } from "vitest";
import { fromValues } from "#src/arrow/build.js";
import * as cData from "#src/arrow/c-data/index.js";
import { chunked, sliceArray } from "#src/arrow/data.js";
import { parseType } from "#src/arrow/parse-type.js";
import { field, types } from "#src/arrow/type.js";
import { toValues } from "#src/arrow/values.js";
import { buffersIn, DataBuffer, scoped } from "#src/device/buffer.js";
import { HostMemory } from "#src/device/host-memory.js";
import { EVERY_TYPE, sample } from "../support/every-type.js";

const struct = HostMemory.allocate(80);
const { address } = struct;

function cross(data) {
  cData.exportArray(data, address);
  return cData.importArray(address, data.type);
}

/** Runs `work`, and checks that it leaves no export unreleased. */
async function withoutLeaks(work) {
  await cData.releasesDone();
  const before = cData.liveExports();
  await work();
  await cData.releasesDone();
  assert.equal(cData.liveExports(), before);
}

test("every type crosses whole and sliced, with its names and metadata, at the same addresses", () =>
  withoutLeaks(() => {
    for (const entry of EVERY_TYPE) {
      const sent = {
        name: "näme",
        type: entry.type,
        nullable: false,
        metadata: [
          ["k\0\xff", ""],
          ["a", "b"],
        ],
      };
      cData.exportSchema(sent, address);
      assert.deepEqual(cData.importSchema(address), sent);
      const { rows, data } = sample(entry, 70);
      const addresses = new Set([...buffersIn(data)].map((buffer) => buffer.host().address));
      for (const [start, length] of [
        [0, 70],
        [3, 41],
        [70, 0],
      ]) {
        scoped(() => {
          const back = cross(sliceArray(data, start, length));
          assert.deepEqual(toValues(back), rows.slice(start, start + length), entry.name);
          assert.equal(back.foreign, true);
          for (const buffer of length > 0 ? buffersIn(back) : []) {
            // An empty child gets its one offset from us.
            assert.ok(buffer.size <= 4 || addresses.has(buffer.host().address), entry.name);
          }
        });
      }
    }
  }));

test("an unaligned buffer crosses in place", () => {
  const bytes = new Uint8Array(new ArrayBuffer(33), 1);
  const data = { ...fromValues([0, 0], parseType("decimal128(4, 2)")), buffers: [DataBuffer.of(bytes)] };
  bytes.set([0xcf, 7], 16);
  scoped(() => {
    const back = cross(data);
    assert.deepEqual(toValues(back), ["0.00", "19.99"]);
    assert.equal(back.buffers[0].host().address % 2, 1);
  });
});

test("a buffer past 4 GiB crosses and is read", () => {
  const rows = 2 ** 29 + 10;
  // Only the pages that are touched take memory.
  const memory = HostMemory.allocate(rows * 8);
  memory.copyFrom((rows - 1) * 8, HostMemory.wrap(BigInt64Array.of(-7n)), 0, 8);
  scoped(() => {
    const back = cross({
      type: types.int64,
      length: rows,
      offset: 0,
      buffers: [DataBuffer.onHost(memory)],
      children: [],
    });
    assert.deepEqual(toValues(sliceArray(back, rows - 1, 1)), [-7n]);
  });
});

test("an import outlives the exported data, and frees it when dropped", async () => {
  await cData.releasesDone();
  const before = HostMemory.liveBytes();
  const back = scoped(() => cross({ ...fromValues([0], types.uint8), buffers: [DataBuffer.filled(1000, 7)] }));
  await cData.releasesDone();
  assert.equal(HostMemory.liveBytes(), before + 1000);
  assert.deepEqual(toValues(back), [7]);
  back.buffers[0].discard();
  await cData.releasesDone();
  assert.equal(HostMemory.liveBytes(), before);
});

test("a table whose columns are chunked differently is cut into batches, and put together again", () => {
  const column = (...chunks) =>
    chunked(
      types.int32,
      chunks.map((chunk) => fromValues(chunk, types.int32)),
    );
  const table = {
    fields: [field("a", types.int32), field("b", types.int32)],
    columns: [column([1, 2], [], [3, 4, 5]), column([6], [7, 8, null, 10])],
    length: 5,
    metadata: [["origin", "test"]],
  };
  const batches = cData.batchesOf(table);
  assert.deepEqual(
    batches.map(({ length }) => length),
    [1, 1, 3],
  );
  const back = cData.tableOfBatches(cData.batchField(table), batches);
  assert.deepEqual([back.fields, back.metadata, back.length], [table.fields, table.metadata, 5]);
  assert.deepEqual(
    back.columns.map(({ chunks }) => chunks.flatMap(toValues)),
    [
      [1, 2, 3, 4, 5],
      [6, 7, 8, null, 10],
    ],
  );
});

test("a released struct is refused", () => {
  cData.exportSchema(field("", types.int8), address);
  cData.importSchema(address);
  assert.throws(() => cData.importSchema(address), /ArrowSchema has been released/);
  struct.fill(0);
  assert.throws(() => cData.importArray(address, types.int8), /ArrowArray has been released/);
});
