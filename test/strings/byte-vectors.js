// Prints a digest of the results of each kernel that has a path for the CPU's vectors. Its strings are of every size up to
// past two vectors, and some end where readable memory does: a file is mapped past its end.

import { createHash } from "node:crypto";
import { mkdtempSync, openSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as bh from "broadhead";
import { arrayData, oneChunk } from "#src/arrow/data.js";
import { DataBuffer } from "#src/device/buffer.js";
import { HostMemory } from "#src/device/host-memory.js";
import { wrapColumn } from "#src/frame/column.js";
import { randomNumbers } from "../support/random.js";

const random = randomNumbers(4);
const letter = () => ["a", "b", "Z", "é", "\0", "7"][Math.floor(random() ** 2 * 6)];
const pool = Array.from({ length: 700 }, (_, n) => Array.from({ length: n % 70 }, letter).join(""));
const text = bh.array(
  Array.from({ length: 140_000 }, (_, row) => pool[row < 9000 ? row >> 7 : Math.floor(random() * 700)]),
);
const times = bh.array(
  Array.from({ length: 5000 }, () => BigInt(Math.round((random() - 0.5) * 2 ** 40)) << 23n),
  "timestamp[us]",
);
const results = [
  text.utf8Upper().slice(0, 20_000),
  text.matchSubstring({ pattern: "bZa" }),
  text.findSubstringRegex({ pattern: "[Z7]b+é" }),
  text.take(text.arraySortIndices()).slice(60_000, 20_000),
  text.unique(),
  text.filter(text.binaryLength().bitWiseAnd(3).greater(0)).slice(0, 30_000),
  times.strftime({ format: "%F %R" }),
  times.year(),
  // Masks from sparse to full, over values of four and of eight bytes.
  ...[times.cast("int64"), times.year().cast("int32")].map((values) =>
    values.filter(bh.array(Array.from({ length: 5000 }, (_, row) => random() < row / 4500))),
  ),
];
const PAGE = 4096;
const folder = mkdtempSync(join(tmpdir(), "broadhead-page-"));
writeFileSync(join(folder, "page"), "bZa7".repeat(PAGE / 4));
const page = DataBuffer.onHost(HostMemory.mapFile(openSync(join(folder, "page")), 2 * PAGE).slice(0, PAGE)).retain();
rmSync(folder, { recursive: true });
for (let size = 0; size <= 40; size++) {
  const offsets = DataBuffer.of(Int32Array.of(0, PAGE - size - 9, PAGE - size, PAGE, PAGE));
  const last = wrapColumn(oneChunk(arrayData(text.type, 4, [offsets, page])));
  results.push(
    last.utf8Upper(),
    last.findSubstring("77"),
    last.matchSubstringRegex("x|y"),
    last.unique(),
    last.less(last),
  );
  results.push(last.take([2, 3, 0]), last.filter([false, true, true, true]), last.arraySortIndices());
}
const hash = createHash("sha256");
for (const result of results) hash.update(result.toArray().join());
console.log(hash.digest("hex"));
