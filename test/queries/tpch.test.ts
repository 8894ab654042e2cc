// The 22 queries of TPC-H must give DuckDB's answers, from tables in memory and from scans of the files.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, test } from "vitest";
import { answerOf, difference } from "#bench/tpch/answers.js";
import { ensureData, referenceFor } from "#bench/tpch/data.js";
import { QUERIES } from "#bench/tpch/queries.js";
import { sortKeysOf, sqlOf } from "#bench/tpch/sql.js";
import { MODES, openTables } from "#bench/tpch/tables.js";

/** Small, but large enough that every answer has rows. */
const SCALE = 0.05;

const scratch = mkdtempSync(join(tmpdir(), "broadhead-tpch-"));
afterAll(() => rmSync(scratch, { recursive: true }));

let reference;
beforeAll(async () => {
  reference = await referenceFor(ensureData(SCALE, join(scratch, "data")), [...QUERIES.keys()]);
});

describe.each(MODES)("%s", (mode) => {
  let tables;
  beforeAll(async () => {
    tables = await openTables(reference.folder, mode);
  });

  test.each([...QUERIES])("Q%i", async (query, build) => {
    const expected = reference.answers.get(query);
    assert.ok(expected.rows.length > 0 && !expected.rows[0].includes(null), "An empty answer would check little.");
    const found = answerOf(await build(tables, SCALE).collect());
    assert.equal(difference(found, expected, sortKeysOf(sqlOf(query, SCALE))), undefined);
  });
});
