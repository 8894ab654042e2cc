// V8 compiles each function when it is first called, which adds some tens of milliseconds to a process's first query.
// A notebook's kernel has that done while its user is typing.

import { CompileDeferred, deferCompiles, takeDeferred } from "../../device/compile.js";
import { uncounted } from "../../device/counters.js";
import { cpuDevice } from "../../device/cpu.js";
import { pinTier } from "../../device/tiers.js";
import { displayTable } from "../../display/display.js";
import { tableData } from "../../frame/table.js";
import { col, countAll, type Table, table } from "../../index.js";
import { pinDevice } from "../../primitives/routing/router.js";

/** Too many for the kernels that take a few rows in one launch, so that the usual paths are taken. */
const ROWS = 2000;

const QUERIES: ((rows: Table) => Table)[] = [
  (rows) => rows.filter(col("n").gt(3), col("name").ne("a")).withColumns({ twice: col("x").mul(2) }),
  (rows) =>
    rows
      .groupBy("name")
      .agg({ rows: countAll(), mean: col("x").mean() })
      .sort("mean")
      .head(3),
  (rows) => rows.join(rows.groupBy("n").agg({ most: col("x").max() }), "n").agg(col("most").sum()),
];

/** Runs and shows a few small queries on the CPU. It waits for no compiler, and `stats()` does not count it. */
export function rehearse(): void {
  const numbers = Array.from({ length: ROWS }, (_, row) => row % 17);
  const rows = table({ n: numbers, x: Float64Array.from(numbers), name: numbers.map(String) });
  const show = (query: (typeof QUERIES)[number]): void => {
    using result = query(rows);
    displayTable(tableData(result));
  };
  for (const query of QUERIES) {
    try {
      uncounted(() => pinDevice(cpuDevice(), () => pinTier("generic", () => deferCompiles(() => show(query)))));
    } catch (error) {
      if (!(error instanceof CompileDeferred)) throw error;
      takeDeferred(cpuDevice());
    }
  }
  rows.dispose();
}
