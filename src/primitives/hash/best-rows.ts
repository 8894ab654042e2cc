import { type ArrayData, arrayData } from "../../arrow/data.js";
import { types } from "../../arrow/type.js";
import { DataBuffer } from "../../device/buffer.js";
import { currentDevice } from "../../device/current.js";
import { raiseFaults } from "../rows/faults.js";
import type { RowExpr } from "../rows/row-expr.js";
import { RowProgram, type Rows } from "../rows/row-program.js";
import { shaderFor } from "../tiers/choose.js";
import type { GroupIds } from "./accumulate.js";

const GOLDEN_SECTION = 0.618034;

const greatestDivisor = (x: number, y: number): number => (y === 0 ? x : greatestDivisor(y, x % y));

/** For each group, a row with its extreme string, binary or wide decimal, as uint32: 2^32 - 1 if it has none. */
export function bestRows(op: "min" | "max", value: RowExpr, { count, ids }: GroupIds, rows: Rows): ArrayData {
  const program = new RowProgram(rows, [ids, value]);
  const block = currentDevice().form === "gpu" ? 8 : 2048;
  const blocks = Math.ceil(rows.length / block);
  let step = Math.floor(blocks * GOLDEN_SECTION) + 1;
  while (blocks > 1 && greatestDivisor(blocks, step) > 1) step++;
  const best = DataBuffer.filled(count * 4, 0xff);
  const args = { best, largest: op === "max", block, step, rows: rows.length };
  shaderFor("common/best_rows", {}, program).run("find_best", blocks, args, block);
  raiseFaults(program);
  return arrayData(types.uint32, count, [best]);
}
