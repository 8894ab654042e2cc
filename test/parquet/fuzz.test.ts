// Seeded mutations of small files. Each must read as data that stays within its buffers, or give an error that names
// the file. BROADHEAD_FUZZ_ROUNDS sets the mutations of each file, and BROADHEAD_TEST_SEED picks others.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scoped } from "#src/device/buffer.js";
import { eachCompiledTogether } from "#src/device/compile.js";
import { openParquet } from "#src/io/parquet/index.js";
import { randomNumbers, testOnDevices } from "../support/engine.js";
import { checkBounds, positions, readAll, stemsIn, valuesOf, written } from "./files.js";

const ROUNDS = Number(process.env.BROADHEAD_FUZZ_ROUNDS ?? 8);
const SEED = Number(process.env.BROADHEAD_TEST_SEED ?? 1);

const folder = written("small");
const stems = stemsIn(folder, ".parquet");
const path = join(folder, "mutated");

/** A quarter of the rounds change the footer. The others change pages and the page index, in many places at once. */
function mutated(original, random) {
  const bytes = Buffer.from(original);
  const below = (limit) => Math.floor(random() * limit);
  const footer = bytes.length - 8 - bytes.readUInt32LE(bytes.length - 8);
  const inFooter = below(4) === 0;
  for (let count = 1 + below(inFooter ? 2 : footer / 200); count > 0; count--) {
    const at = inFooter ? footer + below(bytes.length - footer) : below(footer);
    const how = below(5);
    if (how === 0) bytes.fill([0, 0xff, 0x7f, 0x80][below(4)], at, Math.min(at + 1 + below(5), bytes.length));
    else if (how === 1) bytes[at] = below(256);
    else if (how === 2) bytes[at] += below(5) - 2;
    else bytes[at] ^= 1 << below(8);
  }
  return bytes;
}

function readColumn(file, column, settings) {
  const table = file.read(file.rowGroupsFor(settings.hints), [column], settings);
  assert.equal(table.columns[0].length, table.length);
  for (const chunk of table.columns[0].chunks) checkBounds(chunk);
  assert.equal(valuesOf(table.columns[0]).length, table.length);
}

testOnDevices("a damaged file is read within bounds or refused by name", (device) => {
  eachCompiledTogether(stems, (stem) => {
    for (const keepsEncoding of [false, true]) {
      const { columns } = readAll(openParquet(join(folder, `${stem}.parquet`)), { keepsEncoding });
      for (const { chunks } of columns) checkBounds(chunks[0]);
    }
  });
  const random = randomNumbers(SEED + device.name.length);
  const outcomes = { read: 0, refused: 0 };
  const attempt = (label, work) => {
    try {
      scoped(work);
      outcomes.read++;
    } catch (error) {
      if (!error.kind || !error.message.startsWith(`Cannot read ${path} as Parquet: `)) {
        throw new Error(`In ${label}: ${error.message}`, { cause: error });
      }
      outcomes.refused++;
    }
  };
  for (const stem of stems) {
    const original = readFileSync(join(folder, `${stem}.parquet`));
    for (let round = 0; round < (device.form === "cpu" ? ROUNDS : ROUNDS / 4); round++) {
      writeFileSync(path, mutated(original, random));
      let file: ReturnType<typeof openParquet> | undefined;
      attempt(`${stem}, round ${round}`, () => {
        file = openParquet(path);
      });
      for (const column of positions(file?.fields ?? [])) {
        const hints = round % 3 === 0 ? [{ column, test: round % 2 ? "is_null" : "is_valid" }] : [];
        attempt(`${stem}, round ${round}, column ${column}`, () => {
          file.range(column);
          readColumn(file, column, { hints, keepsEncoding: round % 2 === 0 });
        });
      }
    }
  }
  assert.ok(Math.min(outcomes.read, outcomes.refused) > stems.length, JSON.stringify(outcomes));
});
