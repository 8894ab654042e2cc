// Data that breaks Arrow's rules gets a clear error, from the importer, the host's reader and the kernels alike.

import assert from "node:assert/strict";
import { describe, test } from "vitest";
import { fromValues } from "#src/arrow/build.js";
import * as cData from "#src/arrow/c-data/index.js";
import { chunked, oneChunk, sliceArray } from "#src/arrow/data.js";
import { parseType } from "#src/arrow/parse-type.js";
import { field, types } from "#src/arrow/type.js";
import { toValues } from "#src/arrow/values.js";
import { DataBuffer, scoped } from "#src/device/buffer.js";
import { counters } from "#src/device/counters.js";
import { currentDevice, onDevice } from "#src/device/current.js";
import { HostMemory } from "#src/device/host-memory.js";
import { BroadheadError } from "#src/errors.js";
import { callFunction } from "#src/functions/index.js";
import { validate } from "#src/primitives/columns/validate.js";
import { pinDevice } from "#src/primitives/routing/router.js";
import { eachCompiledTogether, outcomeOf } from "../support/compile-together.js";
import { DEVICE_NAMES, testDevice, whyAbsent } from "../support/devices.js";
import { EVERY_TYPE, sample, seeded } from "../support/every-type.js";
import { describeUnless } from "../support/skip.js";

const nodeOf = (data) => cData.arrayToNode(data, (buffer) => buffer.bytes().slice());

/** As a link that knows the sizes of its buffers imports. */
function fromNode(type, node, place = DataBuffer.of) {
  return cData.arrayFromNode(type, node, (bytes, size) => {
    if (size > bytes.length) throw new BroadheadError("invalid", "Malformed: a buffer is too short.");
    return place(bytes.subarray(0, size));
  });
}

/** A buffer that lies only on the current device, so that its own kernels check it. */
function resident(bytes) {
  const buffer = DataBuffer.allocate(bytes.length);
  buffer.copyFrom(0, DataBuffer.of(bytes), 0, bytes.length);
  buffer.forWriting(currentDevice());
  return buffer;
}

const setInt32 = (bytes, index, value) => new DataView(bytes.buffer).setInt32(index * 4, value, true);
const LONG = "a value too long to be inline";

/** Type, values, the damage, and the message. In a node, buffer 0 is the validity bitmap, except in unions. */
const FAULTS = [
  [
    "string",
    ["a", "bc", "d"],
    (n) => setInt32(n.buffers[1], 2, 0),
    /row 1 has offsets that run backwards, from 1 to 0/,
  ],
  [
    "string",
    ["a", "bc", "d"],
    (n) => setInt32(n.buffers[1], 1, 99),
    /row 0 has offsets 0 to 99, out of bounds for a length of 4/,
  ],
  ["large_binary", ["a", "b"], (n) => setInt32(n.buffers[1], 1, -1), /row 0 has offsets -\d+ to 1, out of bounds/],
  [
    "list<int8>",
    [[1], [2]],
    (n) => setInt32(n.buffers[1], 2, 3),
    /row 1 has offsets 1 to 3, out of bounds for a length of 2/,
  ],
  ["list_view<int8>", [[1], [2]], (n) => setInt32(n.buffers[2], 1, 2 ** 31 - 1), /row 1 has offsets 1 to 2147483648/],
  [
    "string_view",
    ["a", LONG],
    (n) => setInt32(n.buffers[1], 6, 1),
    /row 1 has a view of 29 bytes at offset 0 of data buffer 1/,
  ],
  ["string_view", ["a", LONG], (n) => setInt32(n.buffers[1], 7, 1), /row 1 has a view of 29 bytes at offset 1 /],
  ["binary_view", ["a", LONG], (n) => setInt32(n.buffers[1], 0, -1), /row 0 has a view of -1 bytes/],
  [
    "dictionary<string>",
    ["a", "b"],
    (n) => setInt32(n.buffers[1], 1, 2),
    /row 1 has the dictionary index 2, out of bounds for 2 values/,
  ],
  ["dictionary<string, int8>", ["a"], (n) => n.buffers[1].fill(255), /row 0 has the dictionary index -1/],
  ["sparse_union<a: int8=3>", [1, 2], (n) => n.buffers[0].fill(200, 1), /row 1 has the unknown type code -56/],
  ["dense_union<a: int8>", [1, 2], (n) => setInt32(n.buffers[1], 1, 2), /row 1 has offsets 2 to 3, out of bounds/],
  ["run_end_encoded<int32, int8>", [1, 2, 3], (n) => setInt32(n.children[0].buffers[1], 1, 1), /run ends/],
  [
    "run_end_encoded<int32, int8>",
    [1, 2, 2],
    (n) => setInt32(n.children[0].buffers[1], 1, 2),
    /row 2 lies beyond the last/,
  ],
  [
    "struct<a: list<string>>",
    [{ a: ["x", "y"] }],
    (n) => setInt32(n.children[0].children[0].buffers[1], 1, 7),
    /string data: row 0/,
  ],
];

for (const name of DEVICE_NAMES) {
  describeUnless(whyAbsent(name), name, () => {
    const onEach = (items, work) =>
      pinDevice(testDevice(name), () => onDevice(testDevice(name), () => eachCompiledTogether(items, work)));
    const take = (data, ...indices) => callFunction("take", [data, oneChunk(fromValues(indices, types.int32))]);

    test("bad offsets, views, codes and indices are named before a kernel follows them", () => {
      onEach(FAULTS, ([text, values, damage, message]) => {
        const type = parseType(text);
        const node = nodeOf(fromValues(values, type));
        damage(node);
        const data = fromNode(type, node, resident);
        assert.throws(() => toValues(data), message);
        for (const column of [oneChunk(data), chunked(type, [fromValues(values, type), data])]) {
          assert.match(outcomeOf(() => take(column, 0)).message, message);
        }
      });
    });

    test("anything may lie under a null view, list view or index", () => {
      onEach(["string_view", "list_view<string>", "dictionary<string>"], (text) => {
        const type = parseType(text);
        const value = text.startsWith("list") ? [LONG] : LONG;
        const node = nodeOf(fromValues([null, value], type));
        setInt32(node.buffers[1], 0, 123456789);
        if (text.startsWith("list")) setInt32(node.buffers[2], 0, 99);
        const column = chunked(type, [fromValues([value], type), fromNode(type, node, resident)]);
        assert.deepEqual(toValues(take(column, 1, 2).chunks[0]), [null, value]);
      });
    });

    test("randomly damaged arrays are refused, or kernels and the host's reader agree on them", () => {
      const tally = { refused: 0, read: 0 };
      const damaged = EVERY_TYPE.flatMap((entry, n) =>
        Array.from({ length: name === "cpu" ? 40 : 4 }, (_, trial) => ({ entry, seed: n * 100 + trial })),
      );
      onEach(damaged, ({ entry, seed }) => {
        const below = seeded(Math.imul(seed, 2654435761));
        const root = nodeOf(sliceArray(sample(entry, 20, seed).data, 2, 15));
        const within = (node) => [node, ...[...node.children, node.dictionary].filter(Boolean).flatMap(within)];
        const node = within(root)[below(within(root).length)];
        const bytes = node.buffers[below(node.buffers.length)];
        const harms = [
          () =>
            Object.assign(node, {
              [["length", "offset"][below(2)]]: [-1, 0, 1, 19, 2 ** 31, 2 ** 53][below(6)],
              nullCount: -1,
            }),
          () => node.buffers.splice(below(3), 1, ...[[], [null], [bytes ?? null, null]][below(3)]),
          () => node.children.pop(),
          ...Array(4).fill(() => {
            bytes?.fill([0, 1, 13, 127, 255][below(5)], below(bytes.length), below(bytes.length) + 1);
            node.nullCount = -1;
          }),
        ];
        harms[below(harms.length)]();
        const outcome = outcomeOf(() => {
          const data = fromNode(entry.type, root, resident);
          // A null array has no buffer that could be too short.
          const head = sliceArray(data, 0, Math.min(data.length, 15));
          const last = head.length * 2 - 1;
          return { head, taken: take(chunked(entry.type, [head, head]), ...(last > 0 ? [0, last] : [])) };
        });
        if (outcome instanceof Error)
          assert.match(outcome.message, /^Malformed|the limit is/, `seed ${seed}: ${outcome.stack}`);
        else {
          const rows = toValues(outcome.head);
          assert.deepEqual(
            toValues(outcome.taken.chunks[0]),
            rows.length ? [rows[0], rows.at(-1)] : [],
            `seed ${seed}`,
          );
        }
        tally[outcome instanceof Error ? "refused" : "read"]++;
      });
      assert.ok(Math.min(tally.refused, tally.read) > damaged.length / 10, JSON.stringify(tally));
    });
  });
}

test("data is checked once, when a kernel needs it, and its slices not again", () => {
  const { launches } = counters;
  const data = fromNode(types.string, nodeOf(fromValues(["a", "b", "c"])));
  assert.equal(counters.launches, launches);
  for (const part of [data, data, sliceArray(data, 1, 2)]) validate(part);
  assert.equal(counters.launches, launches + 1);
});

describe("damaged structs", () => {
  const words = new BigInt64Array(10);
  const { address } = HostMemory.wrap(words);
  const metadata = HostMemory.wrap(Int32Array.of(1, -5));

  test("an ArrowArray is refused with the cause, and still released", async () => {
    const type = parseType("list<string>");
    for (const [word, value, message] of [
      [0, -1n, /its length is -1/],
      [0, 2n ** 40n, /the limit is 4294967295/],
      [1, 3n, /counts 3 nulls in 2 rows/],
      [1, 1n, /buffer 0 is missing/],
      [2, -(2n ** 63n), /its offset is -/],
      [3, 2n ** 60n, /buffers, not 2/],
      [4, -1n, /-1 children, not 1/],
      [5, 0n, /its buffers are missing/],
      [6, 0n, /its children are missing/],
      [6, 8n, /out of bounds of the producer's memory/],
      [7, 8n, /it has a dictionary/],
    ]) {
      cData.exportArray(fromValues([["a"], []], type), address);
      words[word] = value;
      assert.throws(() => cData.importArray(address, type), message);
    }
    const endless = { ...fromValues(["a"], types.large_string) };
    endless.buffers = [DataBuffer.of(BigInt64Array.of(0n, 2n ** 46n)), endless.buffers[1]];
    cData.exportArray(endless, address);
    assert.throws(() => cData.importArray(address, endless.type), /out of bounds of the producer's memory/);
    await cData.releasesDone();
    assert.equal(cData.liveExports(), 0);
  });

  test("an ArrowArray of another type is refused or read, never followed blindly", () => {
    const nested = EVERY_TYPE.filter(({ name }) =>
      /^(null|bool|int8|struct|map|sparse|run_end|dictionary<values=s)/.test(name),
    );
    let refused = 0;
    for (const sent of nested) {
      for (const claimed of nested.filter(
        ({ type }) => type.id !== sent.type.id && !/bool|int8|map|dict/.test(type.id),
      )) {
        cData.exportArray(sample(sent, 9).data, address);
        const outcome = outcomeOf(() => scoped(() => toValues(cData.importArray(address, claimed.type))));
        if (Array.isArray(outcome)) assert.equal(outcome.length, 9);
        else assert.match(outcome.message, /^Malformed/);
        refused += Number(!Array.isArray(outcome));
      }
    }
    assert.ok(refused > 50);
  });

  test("an ArrowSchema is refused with the cause", () => {
    for (const [word, value, message] of [
      [0, 0n, /no format/],
      [2, BigInt(metadata.address), /metadata has a length of -5/],
      [4, -2n, /-2 children are missing/],
      [4, 0n, /has 0 children, not 1/],
      [5, 0n, /children are missing/],
    ]) {
      cData.exportSchema(field("x", parseType("list<int8>")), address);
      words[word] = value;
      assert.throws(() => cData.importSchema(address), message);
    }
  });

  test("random formats give a sound field or a clear error", () => {
    const below = seeded(3);
    const letters = "+:,-0123456789dDlLmnrstuvwz";
    let sound = 0;
    for (let trial = 0; trial < 5000; trial++) {
      const node = cData.fieldToNode(field("x", EVERY_TYPE[below(EVERY_TYPE.length)].type));
      const format = [...node.format]
        .toSpliced(below(node.format.length + 1), below(2), letters[below(letters.length)])
        .join("");
      const outcome = outcomeOf(() => cData.fieldFromNode({ ...node, format }));
      if (outcome instanceof Error) assert.ok(outcome instanceof BroadheadError, `${format}: ${outcome.stack}`);
      else {
        assert.deepEqual(cData.fieldFromNode(cData.fieldToNode(outcome)), outcome, format);
        sound++;
      }
    }
    assert.ok(sound > 100 && sound < 4000);
  });
});
