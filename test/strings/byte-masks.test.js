import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { root } from "../../scripts/shell.js";

/** Uses each kernel that has a path for AVX-512, on strings of every size up to past two vectors. */
const SCRIPT = `
import { createHash } from "node:crypto";
import * as bh from "broadhead";
import { randomNumbers } from "./test/support/engine.js";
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
  times.strftime({ format: "%F %R" }),
];
const hash = createHash("sha256");
for (const result of results) hash.update(result.toArray().join());
console.log(hash.digest("hex"));`;

function digestWith(flags) {
  const env = { ...process.env, BROADHEAD_DEVICE: "cpu" };
  if (flags) env.CXX = `${process.env.CXX ?? "c++"} ${flags}`;
  return execFileSync(process.execPath, ["--input-type=module"], { cwd: root, env, input: SCRIPT, encoding: "utf8" });
}

test("the CPU gives the same results without AVX-512, and with CUDA's way of loading bytes", {
  skip: process.arch !== "x64" && "not an x86",
}, () => {
  const expected = digestWith();
  assert.match(expected, /^[0-9a-f]{64}\n$/);
  assert.equal(digestWith("-mno-avx512f"), expected);
  assert.equal(digestWith("-mno-avx512f -DLOADS_WHOLE_WORDS"), expected);
});
