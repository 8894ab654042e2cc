import assert from "node:assert/strict";
import { test } from "vitest";
import { DataBuffer } from "#src/device/buffer.js";
import { counters } from "#src/device/counters.js";
import { onDevice } from "#src/device/current.js";
import { Key } from "#src/device/key.js";
import { Shader } from "#src/device/shader.js";
import { testDevice } from "../support/devices.js";
import { openEmulator } from "../support/emulator/device.js";
import { testUnless } from "../support/skip.js";

const GROUPS = 4;
const SIZE = GROUPS * 256;
const ITEM_ENTRIES = /item|count|set_bits|overrun$|misalign|reach_unnamed|read_absent/;
const input = Uint32Array.from({ length: SIZE }, (_, i) => i * 7 + 1);
const words = (buffer) => new Uint32Array(buffer.bytes().slice().buffer);
const each = (value) => input.map((_, i) => value(i));

function run(entry, faulty, device = testDevice("emulator"), more = {}) {
  return onDevice(device, () => {
    const [out, word] = [DataBuffer.filled(SIZE * 4, 0), DataBuffer.filled(4, 0)];
    const shader = new Shader("../test/metal/shaders/planted", { constants: { FAULTY: faulty } });
    shader.run(entry, ITEM_ENTRIES.test(entry) ? SIZE : GROUPS, { in: DataBuffer.of(input), out, word, ...more });
    return { out: words(out), word: words(word)[0] };
  });
}

const PLANTED = [
  ["reverse", { out: each((i) => input[i ^ 255]) }, /races: it reads byte \d+ of threadgroup memory, which thread \d+/],
  ["rotate_twice", { out: each((i) => input[(i & ~255) | ((i + 2) & 255)]) }, /races.*no barrier between/],
  ["swap_neighbours", { out: each((i) => input[i ^ 1]) }, /races.*no barrier between/],
  ["read_next_group", { word: 1 }, /races.*another threadgroup writes/],
  ["leave_early", { word: SIZE }, /group_barrier that only 200 of 256 threads reach/],
  ["vote", { out: each(() => 0xaaaaaaaa) }, /lanes_where that only 20 of 32 threads reach/],
  ["vote_in_branches", { out: each((i) => (i & 128 ? 0x55555555 : 0xaaaaaaaa)) }, /different call of lanes_where/],
  ["chain", { word: GROUPS }, /waits for another thread/],
  ["overrun_shared", {}, /writes 4 bytes outside.*offset 1024 of threadgroup memory of 1024 bytes/],
  ["set_bits", { out: each((i) => 1 << i) }, /races: it reads byte \d+ of a buffer, which item \d+ writes/],
  ["overrun", { out: input }, /item 1023 writes 4 bytes outside.*offset 4096 of a buffer of 4096 bytes/],
  ["misalign", { out: each(() => 1) }, /misaligned offset 1/],
  ["read_absent", { out: input }, /reads at byte \d+ of an absent buffer/],
  ["item_barrier", { out: each((i) => i) }, /items have no threadgroup/],
];

for (const [entry, expected, complaint] of PLANTED) {
  test(`the emulator runs ${entry}, and stops at its planted fault`, () => {
    assert.throws(() => run(entry, true), complaint);
    const result = run(entry, false);
    assert.deepEqual(result, { ...result, ...expected });
  });
}

testUnless(process.platform !== "linux" && "needs addr2line", "a failure names the shader's line", () => {
  assert.throws(() => run("reverse", true), /kernel reverse.*\n +in shader shaders\/planted\.metal:17/);
});

test("a buffer reached by an address that the launch does not name is refused", () => {
  const device = testDevice("emulator");
  const unnamed = DataBuffer.of(input).forReading(device);
  const addresses = DataBuffer.of(BigUint64Array.of(BigInt(unnamed.address)));
  assert.throws(() => run("reach_unnamed", true, device, { addresses }), /outside the memory that the launch names/);
});

test("lanes exchange words", () => {
  assert.deepEqual(
    run("shuffle", false).out,
    each((i) => input[i ^ 31]),
  );
});

test("threads interleave between atomics, so a lost update shows", () => {
  assert.equal(run("count", false).word, SIZE);
  assert.ok(run("count", true).word < SIZE);
});

test("fresh device and threadgroup memory is poisoned", () => {
  assert.ok(run("read_fresh", false).out.every((word) => word === 0));
  assert.ok(run("read_fresh", true).out.every((word) => word > 2 ** 30));
  assert.ok(words(onDevice(testDevice("emulator"), () => DataBuffer.allocate(64))).every((word) => word > 2 ** 30));
});

test("the seed decides the order of threadgroups, threads and items", () => {
  for (const entry of ["take_turns", "take_item_turns"]) {
    const orders = [1, 1, 2, 3, 4, 5].map((seed) => run(entry, false, openEmulator(seed)).out);
    assert.deepEqual(orders[0], orders[1]);
    assert.equal(new Set(orders.map(String)).size, 5);
    assert.ok(new Set(orders.map((order) => order[0] >> 8)).size > 1, "different threadgroups come first");
    for (const order of orders)
      assert.deepEqual(
        order.toSorted(),
        input.map((_, i) => i),
      );
  }
});

test("its memory is apart from the host's: a buffer is uploaded once, and downloaded when read", () => {
  const before = { ...counters };
  const resident = DataBuffer.of(input);
  for (let i = 0; i < 2; i++) run("overrun", false, testDevice("emulator"), { in: resident });
  assert.equal(counters.bytesUploaded - before.bytesUploaded, SIZE * 4);
  assert.equal(counters.bytesDownloaded - before.bytesDownloaded, 2 * (SIZE * 4 + 4));
});

test("strict mode refuses what Metal lacks", () => {
  const compile = (code) => () => {
    const source = () => ({ includes: [], types: "", members: [], code });
    const generated = { key: Key.EMPTY.and(code), values: [], source };
    onDevice(testDevice("emulator"), () => new Shader("../test/metal/shaders/limits", {}, generated).kernel("nothing"));
  };
  compile("struct Shared { uint words[8192]; };")();
  assert.throws(compile("struct Shared { uint words[8193]; };"), /32 KB of threadgroup memory/);
  assert.throws(compile("struct Shared { double x; };"), /Metal_has_no_double/);
  assert.throws(compile("struct Shared {}; inline void f(atomic_uint* p) { add_to_pair(p, 1); }"), /add_to_pair/);
});
