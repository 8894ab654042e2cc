// Pages that are compressed in several pieces, which pyarrow reads but does not write.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { test } from "vitest";
import { Codec } from "#src/io/parquet/format.js";
import { openParquet } from "#src/io/parquet/index.js";
import { readAll, valuesOf, written } from "./files.js";

const folder = written("one-page");
const original = readFileSync(join(folder, "one-page.parquet"));
const footerStart = original.length - 8 - original.readUInt32LE(original.length - 8);
const PAGE_SIZE = 3 * 4;
const halves = [0, 1].map((i) => original.subarray(footerStart - PAGE_SIZE + 6 * i).subarray(0, 6));

/** The values of the file, with another body for its page. Thrift keeps a number below 64 in one byte, doubled. */
function valuesWith(codec, pieces) {
  const body = Buffer.concat(pieces);
  const [head, footer] = [original.subarray(0, footerStart - PAGE_SIZE), original.subarray(footerStart)].map((part) =>
    Buffer.from(part),
  );
  const storedSizeAt = "PAR1".length + 5;
  head[storedSizeAt] = 2 * body.length;
  // In the column's metadata, the codec follows the list of the names that lead to it.
  footer[footer.indexOf("\x19\x18\x01n\x15\x00") + 5] = 2 * codec;
  const path = join(folder, "changed.parquet");
  writeFileSync(path, Buffer.concat([head, body, footer]));
  return valuesOf(readAll(openParquet(path)).columns[0]);
}

/** Hadoop's two sizes, and an LZ4 block of literals alone. */
const lz4Frame = (bytes) =>
  Buffer.from([0, 0, 0, bytes.length, 0, 0, 0, bytes.length + 1, bytes.length << 4, ...bytes]);

for (const [codec, compress] of [
  ["gzip", (bytes) => gzipSync(bytes)],
  ["hadoopLz4", lz4Frame],
]) {
  test(`a page in pieces of ${codec} is read, unless one is missing`, () => {
    assert.deepEqual(valuesWith(Codec[codec], halves.map(compress)), [7, 80_000, -9]);
    assert.throws(() => valuesWith(Codec[codec], [compress(halves[0])]), /does not decompress/);
  });
}
