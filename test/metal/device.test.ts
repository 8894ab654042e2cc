// The metal device's host code: over a mock of Metal everywhere, and over Metal itself on a Mac.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { test, vi } from "vitest";
import { packageRoot } from "#src/device/addon.js";
import { DataBuffer } from "#src/device/buffer.js";
import { counters } from "#src/device/counters.js";
import { onDevice } from "#src/device/current.js";
import { HostMemory } from "#src/device/host-memory.js";
import { metalCompiler } from "#src/device/metal-compiler.js";
import { selfCheck } from "#src/device/self-check.js";
import { Shader } from "#src/device/shader.js";
import { testDevice, whyAbsent } from "../support/devices.js";
import { mockNative, openMockMetal } from "../support/mock-metal/device.js";
import { describeUnless } from "../support/skip.js";

const numbered = (count) => Uint32Array.from({ length: count }, (_, i) => i * 7 + 1);
const words = (buffer) => new Uint32Array(buffer.bytes().slice().buffer);

/** Queues a kernel that copies words, or with `faulty` one that writes past its output. */
function copyWords(from, out = DataBuffer.allocate(from.size), faulty = false) {
  const shader = new Shader("../test/metal/shaders/planted", { constants: { FAULTY: faulty } });
  shader.run("overrun", from.size / 4, { in: from, out });
  return out;
}

function spent(work) {
  const before = { ...counters };
  work();
  return Object.fromEntries(Object.entries(counters).map(([name, total]) => [name, total - before[name]]));
}

for (const name of ["metal-mock", "metal"]) {
  describeUnless(whyAbsent(name), name, () => {
    const check = (title, work) => test(title, () => onDevice(testDevice(name), () => work(testDevice(name))));

    check("it passes the self-check", (device) => assert.equal(selfCheck(device), ""));

    check("host memory at any address is used where it lies", (device) => {
      const values = numbered(20000).subarray(3);
      const from = DataBuffer.of(values);
      const cost = spent(() => assert.deepEqual(words(copyWords(from)), values));
      assert.deepEqual([cost.bytesUploaded, cost.bytesDownloaded, cost.bytesCopied], [0, 0, 0]);
      assert.equal(device.detach(from.forReading(device)).address, from.host().address);
    });

    check("a kernel's writes to host memory are seen, whether it was wrapped or copied", () => {
      for (const count of [5, 20000]) {
        const out = DataBuffer.of(new Uint32Array(count));
        assert.deepEqual(words(copyWords(DataBuffer.of(numbered(count)), out)), numbered(count));
      }
    });

    check("one launch may read a buffer as it lies, and also realigned", () => {
      const values = numbered(20001).subarray(1);
      const [from, out] = [DataBuffer.of(values), DataBuffer.allocate(values.byteLength)];
      const shader = new Shader("../test/metal/shaders/planted", { constants: { FAULTY: false } });
      shader.run("overrun", values.length, { in: from, out, addresses: from });
      assert.deepEqual(words(out), values);
    });

    check("a chain of kernels costs one wait, and reading again costs none", () => {
      let buffer = DataBuffer.of(numbered(100));
      const queueing = spent(() => {
        for (let i = 0; i < 10; i++) buffer = copyWords(buffer);
      });
      assert.equal(queueing.waits, 0);
      assert.equal(spent(() => assert.deepEqual(words(buffer), numbered(100))).waits, 1);
      assert.equal(spent(() => words(buffer)).waits, 0);
    });

    check("a long chain, whose links are freed as it goes, spans command buffers", () => {
      let buffer = DataBuffer.of(numbered(100));
      for (let i = 0; i < 500; i++) {
        const next = copyWords(buffer);
        buffer.discard();
        buffer = next;
      }
      assert.deepEqual(words(buffer), numbered(100));
    });

    check("a freed buffer is reused once its work is done, and not before", (device) => {
      const first = copyWords(DataBuffer.of(numbered(77777)));
      const second = copyWords(first);
      const { address } = first.forReading(device);
      first.discard();
      const early = device.allocate(first.size);
      assert.notEqual(early.address, address);
      assert.deepEqual(words(second), numbered(77777));
      assert.equal(device.allocate(first.size).address, address);
      assert.equal(device.detach(early).address % 4096, 0);
    });

    check("pending work keeps a producer's memory alive, and lets go when it is done", (device) => {
      const host = HostMemory.allocate(1 << 18);
      host.fill(9);
      const from = DataBuffer.onHost(host);
      const out = copyWords(from);
      const held = HostMemory.liveBytes();
      from.discard();
      assert.equal(HostMemory.liveBytes(), held);
      device.wait();
      assert.ok(HostMemory.liveBytes() <= held - host.size);
      assert.ok(out.bytes().every((byte) => byte === 9));
    });

    check("a result stays valid for a consumer after the device drops it", (device) => {
      const live = device.liveBytes();
      const memory = device.allocate(1000);
      device.fill(memory, 5);
      const host = device.detach(memory);
      memory.free();
      device.fill(device.allocate(1000), 6);
      assert.deepEqual(host.bytes(0, 1000), new Uint8Array(1000).fill(5));
      const held = device.liveBytes();
      assert.ok(held <= live + 2000);
      host.free();
      assert.equal(device.liveBytes(), held - 1000);
    });

    check("fills and copies take their turn among kernels, at any offset and length", (device) => {
      const values = numbered(16);
      const bytes = new Uint8Array(values.buffer);
      for (const [to, from, length] of [
        [0, 0, 64],
        [8, 16, 24],
        [3, 3, 30],
        [5, 2, 41],
        [7, 0, 1],
        [61, 9, 3],
      ]) {
        for (const source of [DataBuffer.of(bytes), copyWords(DataBuffer.of(values))]) {
          const out = copyWords(DataBuffer.of(values));
          const cost = spent(() => {
            device.fill(out.forWriting(device), 0xee);
            out.copyFrom(to, source, from, length);
          });
          const expected = new Uint8Array(64).fill(0xee);
          expected.set(bytes.subarray(from, from + length), to);
          assert.deepEqual([out.bytes().slice(), cost.waits], [expected, 0]);
        }
      }
      assert.deepEqual(
        DataBuffer.filled(2 ** 20 + 3, 7)
          .bytes()
          .slice(),
        new Uint8Array(2 ** 20 + 3).fill(7),
      );
    });

    check("a launch over much memory is cut into short dispatches, which run each item and threadgroup once", () => {
      const [large, values] = [DataBuffer.allocate(200 * 2 ** 20), numbered(300 * 256 + 7)];
      large.copyFrom(0, DataBuffer.of(values), 0, values.byteLength);
      const [out, word] = [DataBuffer.filled(values.byteLength, 0), DataBuffer.filled(4, 0)];
      const shader = new Shader("../test/metal/shaders/planted", { constants: { FAULTY: false } });
      shader.run("overrun", values.length, { in: large, out });
      assert.deepEqual(words(out), values);
      shader.run("take_turns", 300, { in: large, out, word });
      const threads = Uint32Array.from({ length: 300 * 256 }, (_, n) => n);
      assert.deepEqual([words(word)[0], words(out).slice(0, threads.length).sort()], [threads.length, threads]);
      large.discard();
    });

    check("a buffer larger than Metal's limit is an error of kind memory", (device) => {
      assert.throws(() => device.allocate(2 ** 42), { kind: "memory", message: /largest buffer holds \d+ bytes/ });
    });
  });
}

test("functions conform over the mock, whose work is asynchronous and whose memory is the host's", () => {
  const run = ["test/conformance/run.js", "--device", "metal-mock", "--jobs", "1", "add", "filter", "take", "hash_sum"];
  const { stdout, status } = spawnSync(process.execPath, run, { cwd: packageRoot, encoding: "utf8" });
  assert.match(stdout, /conformance: \d+ passed, 0 failed, 0 skipped/);
  assert.equal(status, 0);
});

test("queued work starts by itself when the chain ends", async () => {
  const device = testDevice("metal-mock");
  const out = onDevice(device, () => copyWords(DataBuffer.of(numbered(100))));
  const { handle } = out.forReading(device);
  assert.ok(mockNative().isPending(handle));
  for (let tries = 0; tries < 1000 && mockNative().isPending(handle); tries++) await sleep(10);
  assert.equal(spent(() => assert.deepEqual(words(out), numbered(100))).waits, 0);
});

test("memory that Metal will not wrap is copied, and counted", () => {
  onDevice(openMockMetal({ wrap: () => undefined }), () => {
    const cost = spent(() => assert.deepEqual(words(copyWords(DataBuffer.of(numbered(20000)))), numbered(20000)));
    assert.equal(cost.bytesUploaded, 80000);
  });
});

test("a library is compiled once in a process, and a complaint is Metal's own", (t) => {
  const folder = mkdtempSync(join(tmpdir(), "broadhead-metal-"));
  t.onTestFinished(() => rmSync(folder, { recursive: true }));
  const paths = [join(folder, "good"), join(folder, "bad")];
  const compile = vi.fn(mockNative().compile);
  const native = { compile, pipeline: (_library, symbol) => ({ symbol }) };
  const compiler = metalCompiler(native, "mock");
  assert.deepEqual(compiler.compile(["fine", "#error no"], paths), [undefined, "#error no"]);
  assert.deepEqual(compiler.load(paths[0], "a"), { symbol: "a" });
  assert.equal(compile.mock.calls.length, 1);

  const later = metalCompiler(native, "mock");
  for (const symbol of ["a", "b"]) later.load(paths[0], symbol);
  assert.deepEqual(compile.mock.calls.slice(1), [[["fine"]]]);
  assert.throws(() => metalCompiler(mockNative(), "mock").load(paths[0], "a"), {
    kind: "device",
    message: /no kernel a/,
  });
});

// Last, since the queue takes no work afterwards.
test("what a failed command buffer wrote is never read, and earlier results still are", () => {
  const device = testDevice("metal-mock");
  onDevice(device, () => {
    const earlier = copyWords(DataBuffer.of(numbered(10)));
    device.wait();
    const spoiled = copyWords(DataBuffer.of(numbered(16384)), undefined, true);
    const derived = copyWords(spoiled);
    const failure = { kind: "device", message: /Work on the GPU failed: item 16383 writes 4 bytes outside/ };
    for (const buffer of [derived, spoiled, derived]) assert.throws(() => buffer.bytes(), failure);
    assert.throws(() => copyWords(earlier), failure);
    assert.deepEqual(words(earlier), numbered(10));
  });
});
