// Files that do not fit: on the disk, or in memory.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import * as bh from "broadhead";
import { afterAll, test } from "vitest";
import { inChild } from "../support/child.js";
import { testUnless } from "../support/skip.js";
import { noSmallDisk, onSmallDisk } from "../support/small-disk.js";

const folder = mkdtempSync(join(tmpdir(), "broadhead-files-"));
afterAll(() => rmSync(folder, { recursive: true }));

testUnless(noSmallDisk, "a full disk is named, the old file stays whole, and the space returns", async () => {
  const names = ["t.arrow", "t.arrows", "t.csv", "t.csv.gz", "t.jsonl", "t.parquet"];
  const work = async (bh, folder, names) => {
    const { readdirSync, readFileSync, statfsSync, writeFileSync } = process.getBuiltinModule("node:fs");
    const outcomes = [];
    for (const name of names) writeFileSync(`${folder}/${name}`, "old");
    const free = statfsSync(folder).bfree;
    // The smaller fails only when the writer's buffer is flushed.
    for (const length of [20_000, 300_000]) {
      const table = bh.table({ x: Float64Array.from({ length }, (_, i) => Math.sin(i)) });
      for (const name of names) {
        const { kind, message } = await table.write(`${folder}/${name}`).catch((error) => error);
        outcomes.push([kind, message, readFileSync(`${folder}/${name}`, "utf8"), free - statfsSync(folder).bfree]);
      }
    }
    return { outcomes, files: readdirSync(folder).sort() };
  };
  const { value } = await inChild(work, { args: [folder, names], launcher: onSmallDisk(folder, "size=64k") });
  for (const [kind, message, content, blocksKept] of value.outcomes) {
    assert.match(message, /^Cannot write .*No space left on device/);
    assert.deepEqual([kind, content, blocksKept], ["io", "old", 0]);
  }
  assert.deepEqual([value.outcomes.length, value.files], [12, names]);
});

for (const link of ["auto", "shared-memory"]) {
  test(`a file larger than memory is refused by read, and scanned (${link})`, async () => {
    const paths = ["large.parquet", "large.csv.gz"].map((name) => join(folder, name));
    await bh.concat(Array(20).fill(bh.table({ x: new Float64Array(1e6).fill(1) }))).write(paths[0]);
    writeFileSync(paths[1], Buffer.concat([gzipSync("x\n"), ...Array(20).fill(gzipSync("1\n".repeat(1e6)))]));
    const work = async (bh, paths) => {
      const messages = [];
      for (const path of paths) messages.push((await bh.read(path).catch((error) => error)).message);
      const total = await (await bh.scan(paths[0])).agg(bh.col("x").sum());
      return { messages, rows: total.toArray() };
    };
    const env = { BROADHEAD_BRIDGE: link, BROADHEAD_HOST_MEMORY: "1e8" };
    const { value } = await inChild(work, { args: [paths], env });
    for (const message of value.messages) assert.match(message, /Out of host memory.* scan/);
    assert.deepEqual(value.rows, [{ x: 2e7 }]);
  });
}
