// The compile cache and the compiler, as separate processes meet them.

import assert from "node:assert/strict";
import { chmodSync, mkdirSync, mkdtempSync, readdirSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "vitest";
import { addonPart } from "#src/device/addon.js";
import { inChild } from "../support/child.js";
import { testUnless } from "../support/skip.js";
import { noSmallDisk, onSmallDisk } from "../support/small-disk.js";

function sum(bh) {
  const values = bh.array(Float64Array.from({ length: 200000 }, (_, i) => Math.sin(i) * 1e6));
  return { sum: values.sum(), compiles: bh.stats().compiles };
}

async function child(cache, env = {}, launcher = []) {
  const { value, stderr } = await inChild(sum, { env: { BROADHEAD_CACHE: cache, ...env }, launcher });
  return { ...value, stderr };
}

function folder(t) {
  const made = mkdtempSync(join(tmpdir(), "broadhead cache '"));
  t.onTestFinished(() => rmSync(made, { recursive: true }));
  return made;
}

test("processes fill one private cache together, share it, and repair it", async (t) => {
  const cache = folder(t);
  const [first, second] = await Promise.all([child(cache), child(cache)]);
  assert.ok(first.compiles + second.compiles > 0);
  assert.equal(first.sum, second.sum);
  assert.equal(statSync(join(cache, "kernels")).mode & 0o777, 0o700);

  for (const threads of ["1", "7"]) {
    assert.deepEqual(await child(cache, { BROADHEAD_THREADS: threads }), { sum: first.sum, compiles: 0, stderr: "" });
  }

  for (const name of readdirSync(join(cache, "kernels"))) truncateSync(join(cache, "kernels", name), 5000);
  const repaired = await child(cache);
  assert.deepEqual([repaired.sum, repaired.compiles > 0], [first.sum, true]);
  assert.equal((await child(cache)).compiles, 0);
});

test("a cache that cannot be written, or that others can write, is passed over with one warning", async (t) => {
  const [blocked, open] = [join(folder(t), "file"), folder(t)];
  writeFileSync(blocked, "");
  mkdirSync(join(open, "kernels"));
  chmodSync(join(open, "kernels"), 0o777);
  for (const { stderr, compiles } of await Promise.all([child(blocked), child(open)])) {
    assert.equal(stderr.match(/cannot use its compile cache/g).length, 1);
    assert.ok(compiles > 0);
  }
  assert.deepEqual(readdirSync(join(open, "kernels")), []);
});

for (const options of ["ro", "noexec"]) {
  testUnless(noSmallDisk, `a cache on a disk mounted ${options} is passed over`, async (t) => {
    const cache = folder(t);
    const { compiles, stderr } = await child(cache, {}, onSmallDisk(cache, options));
    assert.match(stderr, /cannot use its compile cache/);
    assert.ok(compiles > 0);
  });
}

testUnless(noSmallDisk, "a disk that fills while the compiler writes is passed over", async (t) => {
  const [cache, compiler] = [folder(t), join(mkdtempSync(join(tmpdir(), "broadhead-")), "c++")];
  t.onTestFinished(() => rmSync(dirname(compiler), { recursive: true }));
  // Not even the compiler's complaint fits.
  const fill = `case "$TMPDIR" in "$BROADHEAD_CACHE"/*) cat /dev/zero >"$TMPDIR/filler" 2>/dev/null;; esac`;
  writeFileSync(compiler, `#!/bin/sh\n${fill}\nexec ${addonPart("cpu").compiler} "$@"\n`, { mode: 0o755 });
  const { compiles, stderr } = await child(cache, { CXX: compiler }, onSmallDisk(cache, "size=1m"));
  assert.match(stderr, /cannot use its compile cache \(ENOSPC/);
  assert.ok(compiles > 0);
});

testUnless(noSmallDisk, "a full temporary folder matters only when the cache is full too", async (t) => {
  const full = folder(t);
  const launcher = onSmallDisk(full, "size=4k");
  assert.equal((await child(folder(t), { TMPDIR: full }, launcher)).stderr, "");
  await assert.rejects(
    child(join(full, "cache"), { TMPDIR: full }, launcher),
    /BroadheadError: Kernels can be compiled neither in .*ENOSPC.* nor in .*ENOSPC.*Set BROADHEAD_CACHE/,
  );
});

test("a missing compiler is named, with the remedy", async (t) => {
  await assert.rejects(
    child(folder(t), { CXX: "no-such-compiler" }),
    /"no-such-compiler", which failed.*Install g\+\+/s,
  );
});
