// The GPU's Snappy kernel, on streams that use the whole format. Compressors write only a part of it.

import assert from "node:assert/strict";
import { DataBuffer, scoped } from "#src/device/buffer.js";
import { onDevice } from "#src/device/current.js";
import { decompressed } from "#src/io/parquet/decode/snappy.js";
import { SPARE_BYTES } from "#src/io/parquet/format.js";
import { randomNumbers, testOnGpus } from "../support/engine.js";

const littleEndian = (number, count) => Array.from({ length: count }, (_, i) => (number >>> (8 * i)) & 0xff);
const varint = (number) => (number < 128 ? [number] : [(number & 127) | 128, ...varint(number >>> 7)]);

/** A stream of about `size` bytes of output, and that output. */
function streamOf(size, { literals, longestLiteral, farthest }, random) {
  const below = (limit) => Math.floor(random() * limit);
  const [stored, output] = [[], []];
  while (output.length < size) {
    if (output.length === 0 || random() < literals) {
      const bytes = Array.from({ length: 1 + below(longestLiteral) }, () => below(256));
      const extra = bytes.length <= 60 && below(8) > 0 ? 0 : (bytes.length <= 256 ? 1 : 2) + below(3);
      stored.push((extra ? 59 + extra : bytes.length - 1) << 2, ...littleEndian(bytes.length - 1, extra), ...bytes);
      output.push(...bytes);
      continue;
    }
    const distance = 1 + below(Math.min(output.length, farthest));
    const kind = distance >= 2 ** 16 || below(8) === 0 ? 3 : distance >= 2 ** 11 ? 2 : 1 + below(2);
    const length = kind === 1 ? 4 + below(8) : 1 + below(64);
    const tag = kind === 1 ? ((distance >> 8) << 5) | ((length - 4) << 2) : (length - 1) << 2;
    stored.push(tag | kind, ...littleEndian(distance, kind === 3 ? 4 : kind));
    for (let i = 0; i < length; i++) output.push(output[output.length - distance]);
  }
  return { stored: [...varint(output.length), ...stored], output };
}

/** `plain` bytes of each page are not compressed. */
function unpacked(device, pages) {
  const packed = [];
  let [from, to] = [0, 0];
  for (const { stored, output, plain = 0 } of pages) {
    packed.push(from, stored.length, to, output.length, plain);
    [from, to] = [from + stored.length, to + output.length];
  }
  const stored = Uint8Array.from([...pages.flatMap((page) => page.stored), ...new Uint8Array(SPARE_BYTES).fill(0xff)]);
  const list = new Uint8Array(Uint32Array.from(packed).buffer);
  return onDevice(device, () => scoped(() => Buffer.from(decompressed(DataBuffer.of(stored), list, to).bytes(0, to))));
}

const MIXES = [
  [20_000, { literals: 0.5, longestLiteral: 4, farthest: 16 }],
  [30_000, { literals: 0, longestLiteral: 1, farthest: 1 }],
  [90_000, { literals: 0.05, longestLiteral: 300, farthest: 2 ** 20 }],
  [40_000, { literals: 0.3, longestLiteral: 9000, farthest: 5000 }],
  [9000, { literals: 1, longestLiteral: 2, farthest: 1 }],
  [1, { literals: 1, longestLiteral: 1, farthest: 1 }],
];

testOnGpus("every kind of element is decompressed, wherever windows and tiles end", (device) => {
  const random = randomNumbers(Number(process.env.BROADHEAD_TEST_SEED ?? 1));
  const pages = MIXES.map(([size, mix]) => streamOf(size, mix, random));
  const { stored, output } = streamOf(100, MIXES[0][1], random);
  pages.push({ stored: [7, 8, 9, ...stored], output: [7, 8, 9, ...output], plain: 3 });
  pages.push({ stored: [1, 2], output: [1, 2], plain: 2 }, { stored: [], output: [] });
  assert.ok(unpacked(device, pages).equals(Buffer.from(pages.flatMap((page) => page.output))));
});

testOnGpus("a stream that does not fill its page exactly, or that copies from outside it, is refused", (device) => {
  const literal = [1 << 2, 5, 6];
  const copy = (distance) => [1, distance];
  assert.deepEqual(
    [...unpacked(device, [{ stored: [6, ...literal, ...copy(2)], output: Array(6) }])],
    [5, 6, 5, 6, 5, 6],
  );
  for (const [stored, size] of [
    [[6, ...literal, ...copy(0)], 6],
    [[6, ...literal, ...copy(3)], 6],
    [[7, ...literal, ...copy(2)], 6],
    [[7, ...literal, ...copy(2)], 7],
    [[5, ...literal, ...copy(2)], 5],
    [[6, ...literal, 1], 6],
    [[4, ...literal, 1 << 2, 7], 4],
    [[6, ...literal, 63 << 2, 255, 255, 255, 255], 6],
    [[], 1],
  ]) {
    assert.throws(() => unpacked(device, [{ stored, output: Array(size) }]), /does not decompress/, String(stored));
  }
});
