// Each codec's library, loaded when a file first needs it.

import { brotliDecompressSync, unzipSync } from "node:zlib";
import { Codec } from "./format.js";

/** Gives at most `size` bytes, which is not 0, and allocates no more. It may throw if the input is damaged. */
export type Decompressor = (stored: Buffer, size: number) => Uint8Array | undefined;

/** The library allocates whatever the varint at the start of the data claims. */
function snappySize(stored: Buffer): number {
  let size = 0;
  for (let i = 0; i < 5; i++) {
    size += (stored[i] & 0x7f) * 128 ** i;
    if (stored[i] < 0x80) return size;
  }
  return -1;
}

async function snappy(): Promise<Decompressor> {
  const { uncompressSync } = await import("snappy");
  // Without the copy each result is fresh memory until the event loop turns, and its page faults cost more.
  const options = { copyOutputData: true };
  return (stored, size) => (snappySize(stored) === size ? (uncompressSync(stored, options) as Buffer) : undefined);
}

async function zstd(): Promise<Decompressor> {
  const decoder = new (await import("zstddec")).ZSTDDecoder();
  // Where there is a `fetch`, the library loads its own code through that, which takes several times as long.
  Reflect.deleteProperty(globalThis, "fetch");
  await decoder.init();
  return (stored, size) => decoder.decode(stored, size);
}

async function lz4(): Promise<Decompressor> {
  const { uncompressSync } = await import("lz4-napi");
  return (stored, size) => uncompressSync(Buffer.concat([new Uint8Array(Uint32Array.of(size).buffer), stored]));
}

/** Hadoop puts two big-endian sizes before each block. Early versions of Arrow wrote one bare block instead. */
async function hadoopLz4(): Promise<Decompressor> {
  const block = await lz4();
  return (stored, size) => {
    const blocks: [Buffer, number][] = [];
    let [at, total] = [0, 0];
    while (at + 8 <= stored.length && total <= size) {
      const [blockSize, end] = [stored.readUInt32BE(at), at + 8 + stored.readUInt32BE(at + 4)];
      blocks.push([stored.subarray(at + 8, end), blockSize]);
      [at, total] = [end, total + blockSize];
    }
    if (at !== stored.length || total !== size) return block(stored, size);
    return Buffer.concat(blocks.map((each) => block(...each) as Uint8Array));
  };
}

const inOnePiece = (size: number) => ({ maxOutputLength: size, chunkSize: Math.max(size + 1, 64) });

/** Only for a thread of the decoder's own. */
export const DECOMPRESSORS: Readonly<Record<number, () => Promise<Decompressor>>> = {
  [Codec.none]: async () => (stored) => stored,
  [Codec.snappy]: snappy,
  [Codec.gzip]: async () => (stored, size) => unzipSync(stored, inOnePiece(size)),
  [Codec.brotli]: async () => (stored, size) => brotliDecompressSync(stored, inOnePiece(size)),
  [Codec.hadoopLz4]: hadoopLz4,
  [Codec.zstd]: zstd,
  [Codec.lz4]: lz4,
};
