import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { test } from "vitest";
import { whyAbsent } from "../support/devices.js";
import { testUnless } from "../support/skip.js";

const script = fileURLToPath(new URL("same-everywhere.js", import.meta.url));

function digestOn(device, threads) {
  const env = { ...process.env, BROADHEAD_THREADS: String(threads) };
  return execFileSync(process.execPath, [script, device], { env, encoding: "utf8" });
}

const expected = digestOn("cpu", 1);

test("results are the same, bit for bit, with any number of threads", () => {
  assert.match(expected, /^[0-9a-f]{64}\n$/);
  for (const threads of [3, 16]) assert.equal(digestOn("cpu", threads), expected, `${threads} threads`);
});

for (const device of ["emulator", "cuda", "metal"]) {
  testUnless(whyAbsent(device), `results are the CPU's, bit for bit (${device})`, () => {
    assert.equal(digestOn(device, 2), expected);
  });
}
