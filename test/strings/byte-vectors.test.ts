import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { root } from "../../scripts/shell.js";
import { testUnless } from "../support/skip.js";

const UNOPTIMISED = ["--import", import.meta.resolve("../support/unoptimised.js")];

function digestWith(flags, nodeFlags = []) {
  const env = { ...process.env, BROADHEAD_DEVICE: "cpu" };
  if (flags) env.CXX = `${process.env.CXX ?? "c++"} ${flags}`;
  return execFileSync(process.execPath, [...nodeFlags, "test/strings/byte-vectors.js"], {
    cwd: root,
    env,
    encoding: "utf8",
  });
}

testUnless(
  process.arch !== "x64" && "not an x86",
  "the CPU gives the same results without AVX-512 or AVX2, and with CUDA's way of loading bytes",
  () => {
    const expected = digestWith("-mno-avx2", UNOPTIMISED);
    assert.match(expected, /^[0-9a-f]{64}\n$/);
    for (const flags of ["", "-mno-avx512f"]) assert.equal(digestWith(flags), expected, flags);
    assert.equal(digestWith("-mno-avx2 -DLOADS_WHOLE_WORDS", UNOPTIMISED), expected, "whole words");
  },
);
