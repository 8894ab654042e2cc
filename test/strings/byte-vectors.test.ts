import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { root } from "../../scripts/shell.js";
import { testUnless } from "../support/skip.js";

/**
 * Uses each kernel that has a path for x86's vectors, on strings of every size up to past two vectors, and on strings that
 * end where readable memory does: a file is mapped past its end.
 */
const SCRIPT = `
import { createHash } from "node:crypto";
import { openSync, writeFileSync } from "node:fs";
import * as bh from "broadhead";
import { arrayData, oneChunk } from "#src/arrow/data.js";
import { DataBuffer } from "#src/device/buffer.js";
import { HostMemory } from "#src/device/host-memory.js";
import { wrapColumn } from "#src/frame/column.js";
import { randomNumbers } from "./test/support/random.js";
const random = randomNumbers(4);
const letter = () => ["a", "b", "Z", "é", "\\0", "7"][Math.floor(random() ** 2 * 6)];
const pool = Array.from({ length: 700 }, (_, n) => Array.from({ length: n % 70 }, letter).join(""));
const text = bh.array(Array.from({ length: 140_000 }, (_, row) => pool[row < 9000 ? row >> 7 : Math.floor(random() * 700)]));
const times = bh.array(Array.from({ length: 5000 }, () => BigInt(Math.round((random() - 0.5) * 2 ** 40)) << 23n), "timestamp[us]");
const results = [
  text.utf8Upper().slice(0, 20_000),
  text.matchSubstring({ pattern: "bZa" }),
  text.findSubstringRegex({ pattern: "[Z7]b+é" }),
  text.take(text.arraySortIndices()).slice(60_000, 20_000),
  text.unique(),
  text.filter(text.binaryLength().bitWiseAnd(3).greater(0)).slice(0, 30_000),
  times.strftime({ format: "%F %R" }),
  times.year(),
];
const PAGE = 4096;
writeFileSync(process.env.PAGE_FILE, "bZa7".repeat(PAGE / 4));
const page = DataBuffer.onHost(HostMemory.mapFile(openSync(process.env.PAGE_FILE), 2 * PAGE).slice(0, PAGE)).retain();
for (let size = 0; size <= 40; size++) {
  const offsets = DataBuffer.of(Int32Array.of(0, PAGE - size - 9, PAGE - size, PAGE, PAGE));
  const last = wrapColumn(oneChunk(arrayData(text.type, 4, [offsets, page])));
  results.push(last.utf8Upper(), last.findSubstring("77"), last.matchSubstringRegex("x|y"), last.unique(), last.less(last));
  results.push(last.take([2, 3, 0]), last.filter([false, true, true, true]), last.arraySortIndices());
}
const hash = createHash("sha256");
for (const result of results) hash.update(result.toArray().join());
console.log(hash.digest("hex"));`;

const UNOPTIMISED = ["--import", import.meta.resolve("../support/unoptimised.js")];

function digestWith(folder, flags, nodeFlags = []) {
  const env = { ...process.env, BROADHEAD_DEVICE: "cpu", PAGE_FILE: join(folder, "page") };
  if (flags) env.CXX = `${process.env.CXX ?? "c++"} ${flags}`;
  return execFileSync(process.execPath, [...nodeFlags, "--input-type=module"], {
    cwd: root,
    env,
    input: SCRIPT,
    encoding: "utf8",
  });
}

testUnless(
  process.arch !== "x64" && "not an x86",
  "the CPU gives the same results without AVX-512 or AVX2, and with CUDA's way of loading bytes",
  (t) => {
    const folder = mkdtempSync(join(tmpdir(), "broadhead-"));
    t.onTestFinished(() => rmSync(folder, { recursive: true }));
    const expected = digestWith(folder, "-mno-avx2", UNOPTIMISED);
    assert.match(expected, /^[0-9a-f]{64}\n$/);
    for (const flags of ["", "-mno-avx512f"]) assert.equal(digestWith(folder, flags), expected, flags);
    assert.equal(digestWith(folder, "-mno-avx2 -DLOADS_WHOLE_WORDS", UNOPTIMISED), expected, "whole words");
  },
);
