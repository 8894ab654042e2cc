// The benchmark's whole queries must give DuckDB's answers, from tables in memory and from scans of the files.

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, test } from "vitest";
import { answerOf, difference } from "#bench/queries/answers.js";
import { ensureData, referenceFor } from "#bench/queries/data.js";
import { sortKeysOf, sqlOf } from "#bench/queries/sql.js";
import { MODES, openTables } from "#bench/queries/tables.js";
import { WORKLOADS } from "#bench/queries/workloads.js";

/** Small, but large enough that every answer has rows. */
const SCALE = 0.05;

const scratch = mkdtempSync(join(tmpdir(), "broadhead-workloads-"));
afterAll(() => rmSync(scratch, { recursive: true }));

describe.each(Object.values(WORKLOADS))("$name", (workload) => {
  let reference;
  beforeAll(async () => {
    const folder = ensureData(workload, SCALE, join(scratch, workload.name));
    reference = await referenceFor(workload, folder, [...workload.queries.keys()]);
  });

  describe.each(MODES)("%s", (mode) => {
    let tables;
    beforeAll(async () => {
      tables = await openTables(reference.folder, workload.tables, mode);
    });

    test.each([...workload.queries])("Q%i", async (query, build) => {
      const expected = reference.answers.get(query);
      assert.ok(expected.rows.length > 0 && !expected.rows[0].includes(null), "An empty answer would check little.");
      const found = answerOf(await build(tables, SCALE).collect());
      assert.equal(difference(found, expected, sortKeysOf(sqlOf(workload.name, query, SCALE))), undefined);
    });
  });
});
