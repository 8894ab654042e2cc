// Take, filter and concatenate for every type, on each device.

import assert from "node:assert/strict";
import * as bh from "broadhead";
import { test } from "vitest";
import { fromValues } from "#src/arrow/build.js";
import { arrayData, chunked, oneChunk, sliceArray } from "#src/arrow/data.js";
import { parseType } from "#src/arrow/parse-type.js";
import { typeName, types } from "#src/arrow/type.js";
import { toValues } from "#src/arrow/values.js";
import { DataBuffer } from "#src/device/buffer.js";
import { counters } from "#src/device/counters.js";
import { HostMemory } from "#src/device/host-memory.js";
import { callFunction } from "#src/functions/index.js";
import { forgetConcatenated, ready } from "#src/primitives/columns/ready.js";
import { operation } from "#src/primitives/routing/operation.js";
import { pinDevice } from "#src/primitives/routing/router.js";
import { eachCompiledTogether, outcomeOf } from "../support/compile-together.js";
import { DEVICE_NAMES, testDevice, whyAbsent } from "../support/devices.js";
import { randomNumbers } from "../support/engine.js";
import { EVERY_TYPE, sample, seeded } from "../support/every-type.js";
import { describeUnless } from "../support/skip.js";

const valuesOf = ({ chunks }) => chunks.flatMap(toValues);
const given = (values, type) => oneChunk(fromValues(values, type));
const join = (data) => operation({ name: "join" }, [data], () => ready(data));

/** Slices at odd offsets, of different arrays and of one, with and without nulls. */
function patchwork(entry, scale = 1) {
  const [first, second] = [sample(entry, 70 * scale, 1).data, sample(entry, 40, 2).data];
  const chunks = [
    sliceArray(first, 3, 61 * scale),
    sliceArray(second, 40, 0),
    fromValues(entry.values, entry.type),
    sliceArray(second, 9, 1),
    sliceArray(second, 13, 27),
    sliceArray(first, 0, 5),
  ];
  return chunked(entry.type, chunks);
}

for (const name of DEVICE_NAMES) {
  describeUnless(whyAbsent(name), name, () => {
    const onEach = (items, work) => pinDevice(testDevice(name), () => eachCompiledTogether(items, work));

    test("chunks of every type are joined", () => {
      onEach(EVERY_TYPE, (entry) => {
        // The larger has more rows than one block of a CPU kernel has bits.
        for (const data of [patchwork(entry), patchwork(entry, entry.type.id === "bool" ? 600 : 20)]) {
          const whole = join(data);
          assert.equal(typeName(whole.type), entry.name);
          assert.deepEqual(toValues(whole), valuesOf(data), entry.name);
        }
      });
    });

    test("rows of every type are taken and filtered", () => {
      onEach(EVERY_TYPE, (entry) => {
        const below = seeded(7);
        const whole = patchwork(entry);
        for (const data of [whole, oneChunk(whole.chunks[0])]) {
          const rows = valuesOf(data);
          const picks = Array.from({ length: 150 }, (_, i) => (i % 9 === 4 ? null : below(rows.length)));
          for (const indices of [picks, [5, 5, 6], [null, null], []]) {
            const taken = callFunction("take", [data, given(indices, types.int32)]);
            assert.equal(typeName(taken.type), entry.name);
            assert.deepEqual(
              valuesOf(taken),
              indices.map((i) => (i === null ? null : rows[i])),
              entry.name,
            );
          }
          const mask = rows.map(() => below(3) > 0);
          const kept = callFunction("filter", [data, given(mask, types.bool)]);
          assert.deepEqual(
            valuesOf(kept),
            rows.filter((_, i) => mask[i]),
            entry.name,
          );
        }
        const none = callFunction("take", [chunked(entry.type, []), given([null], types.int32)]);
        assert.deepEqual(valuesOf(none), [null], entry.name);
        const outside = outcomeOf(() => callFunction("take", [whole, given([0, whole.length], types.int32)]));
        assert.equal(outside.kind, "index", entry.name);
      });
    });

    test("200 chunks with int8 dictionaries of their own give one column with a wider index", () => {
      const type = parseType("dictionary<string, int8>");
      const rows = Array.from({ length: 200 }, (_, i) => [`a${i}`, null, "shared", `b${i}`]);
      onEach(
        [
          chunked(
            type,
            rows.map((chunk) => fromValues(chunk, type)),
          ),
        ],
        (data) => {
          const whole = join(data);
          assert.equal(typeName(whole.type), "dictionary<values=string, indices=int16, ordered=0>");
          assert.equal(whole.dictionary.length, 401);
          assert.deepEqual(toValues(whole), rows.flat());
          const found = callFunction("equal", [data, given(Array(800).fill("b199"))]);
          assert.deepEqual(
            valuesOf(found),
            rows.flat().map((value) => value && value === "b199"),
          );
        },
      );
    });

    test("indices and run ends are widened only when they must be, at any depth", () => {
      const repeated = (name, values, chunks) => {
        const type = parseType(name);
        return chunked(
          type,
          Array.from({ length: chunks }, (_, i) => fromValues(values(i), type)),
        );
      };
      const cases = [
        [repeated("dictionary<float64, int8>", (i) => (i % 2 ? [0, -0] : [-0, 0]), 200), "indices=int8"],
        [repeated("list<dictionary<int32, uint8>>", (i) => [[i, -i - 1]], 200), "indices=uint16"],
        [repeated("run_end_encoded<int16, bool>", (i) => Array(20000).fill(i === 0), 2), "run_ends: int32"],
      ];
      onEach(cases, ([data, part]) => {
        const whole = join(data);
        assert.ok(typeName(whole.type).includes(part), typeName(whole.type));
        assert.deepEqual(toValues(whole), valuesOf(data));
      });
    });

    test("chunks are joined once, and slices bring only the children that they use", () => {
      onEach(
        EVERY_TYPE.filter(({ name }) => /^(list_view|dense_union)/.test(name)),
        (entry) => {
          const { data } = sample(entry, 1000);
          const parts = chunked(entry.type, [sliceArray(data, 100, 2), sliceArray(data, 900, 3)]);
          const whole = join(parts);
          assert.ok(whole.children.every(({ length }) => length <= 15));
          const { launches } = counters;
          assert.equal(join(parts), whole);
          assert.equal(counters.launches, launches);
        },
      );
    });
  });
}

test("a row is taken from each of two 1.1 GB string chunks, and large strings pass 2 GB", () => {
  const size = 1.1e9;
  // One long row, whose pages are never written, and then a short one.
  const memory = HostMemory.allocate(size);
  memory.copyFrom(size - 6, HostMemory.wrap(Buffer.from("onetwo")), 0, 6);
  const bytes = DataBuffer.onHost(memory);
  const chunk = (start) => arrayData(types.string, 2, [DataBuffer.of(Int32Array.of(0, start, start + 3)), bytes]);
  const data = chunked(types.string, [chunk(size - 6), chunk(size - 3)]);
  pinDevice(testDevice("cpu"), () => {
    const taken = callFunction("take", [data, given([3, 1], types.int32)]);
    assert.deepEqual([taken.type, valuesOf(taken)], [types.string, ["two", "one"]]);
    const whole = join(data);
    assert.equal(whole.type, types.large_string);
    assert.deepEqual(toValues(sliceArray(whole, 3, 1)), ["two"]);
  });
  forgetConcatenated(data);
});

test("many strings of any size are filtered and taken, from a slice with nulls", () => {
  const random = randomNumbers(11);
  const draw = (row) =>
    random() < 0.1 ? null : `${row}`.padEnd(random() ** 4 * 90, "é").slice(random() < 0.1 ? 99 : 0);
  const all = Array.from({ length: 3 * 16384 + 8 }, (_, row) => draw(row));
  const values = all.slice(3);
  for (const type of ["string", "large_string"]) {
    const column = bh.array(all, type).slice(3);
    for (const share of [0, 0.02, 0.9]) {
      // Nothing is kept of the second 16,384 rows, which are one task's.
      const keep = values.map((_, row) => row >> 14 !== 1 && random() < share);
      assert.deepEqual(
        column.filter(keep).toArray(),
        values.filter((_, row) => keep[row]),
      );
    }
    const rows = values.map(() => (random() < 0.1 ? null : Math.floor(random() * values.length)));
    assert.deepEqual(
      column.take(bh.array(rows, "int32")).toArray(),
      rows.map((row) => values[row] ?? null),
    );
    assert.throws(() => column.take(bh.array([...rows, -1], "int32")), /Index -1 out of bounds.*row 49157/);
  }
});
