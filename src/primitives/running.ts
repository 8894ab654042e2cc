// Running totals and extremes: an inclusive scan of a row expression, which may restart at some rows.

import { type ArrayData, arrayData, checkRows } from "../arrow/data.js";
import { widthOf } from "../arrow/layout.js";
import { type DataType, isFloating, isUnsigned, types } from "../arrow/type.js";
import { DataBuffer } from "../device/buffer.js";
import { currentDevice } from "../device/current.js";
import { GROUP_SIZE } from "../device/device.js";
import type { ModuleOptions } from "../device/module.js";
import { type Arguments, formOf } from "../device/shader.js";
import { converted } from "./rows/basic-ops.js";
import { ctypeOf } from "./rows/ctype.js";
import { apply, column, parameter, position, type RowExpr, word } from "./rows/row-expr.js";
import { RowProgram } from "./rows/row-program.js";
import { shaderFor } from "./tiers/choose.js";

export type RunningOp = "add" | "multiply" | "min" | "max";

export interface Sweep {
  readonly length: number;
  /** True, and never null, at each row where the scan starts afresh. */
  readonly restarts?: RowExpr;
  /** From the last row to the first. */
  readonly reversed?: boolean;
}

/** As in rows/aggregates/running.metal. */
const BLOCK_ROWS = 2048;
/** Room for the largest of its states. */
const STATE_BYTES = 24;

/** Of gpu/look_back.metal. */
const THREAD_ROWS = 15;
const POST_BYTES = 16;

/** Of gpu/rolling.metal, which takes 19 bytes of threadgroup memory for each. */
const STAGED_ROWS = 6 * GROUP_SIZE;

/** Of cpu/rolling_extremes.metal, whose two copies of a block and a window must fit the first-level cache. */
const DOUBLING = { LONGEST_WINDOW: 1024, BLOCK_ROWS: 1024 };

/** The fold of rows/aggregates/running.metal, and the type that it takes. */
export function runningFold(op: RunningOp, type: DataType): [string, DataType] {
  const float = isFloating(type);
  if (op === "add" || op === "multiply") {
    return [`Running${float ? "Float" : ""}${op === "add" ? "Add" : "Multiply"}`, float ? types.float64 : types.uint64];
  }
  if (float) return [`RunningFloatExtreme<${op === "max"}>`, types.float64];
  const wide = isUnsigned(type) ? types.uint64 : types.int64;
  return [`RunningExtreme<${ctypeOf(wide)}, ${op === "max"}>`, wide];
}

function inTwoPasses(program: RowProgram, options: ModuleOptions, results: DataBuffer, reversed?: boolean): void {
  const rows = program.rows.length;
  const shader = shaderFor(formOf("running"), options, program);
  const blocks = Math.ceil(rows / BLOCK_ROWS);
  const states = blocks > 1 ? DataBuffer.allocate(blocks * STATE_BYTES) : undefined;
  const args = { states, results, reversed, blocks, rows };
  if (states) {
    shader.run("total_blocks", blocks, args, BLOCK_ROWS);
    shader.run("carry_blocks", 1, args);
  }
  shader.run("scan_blocks", blocks, args, BLOCK_ROWS);
}

function lookingBack(program: RowProgram, options: ModuleOptions, results: DataBuffer, reversed?: boolean): void {
  const rows = program.rows.length;
  const blocks = Math.ceil(rows / (GROUP_SIZE * THREAD_ROWS));
  const posts = blocks > 1 ? DataBuffer.filled((blocks + 1) * POST_BYTES, 0) : undefined;
  const shader = shaderFor("gpu/look_back", { ...options, constants: { ...options.constants, THREAD_ROWS } }, program);
  shader.run("scan_blocks", blocks, { posts, results, reversed, rows });
}

/**
 * For each row, the fold of the valid values up to it, as `type`, without nulls. `value` is a number or bool that cannot
 * fail. Integers wrap, and floats are folded as float64. Before any value, an extreme is NaN or the far end of 64 bits.
 */
export function running(
  op: RunningOp,
  value: RowExpr,
  type: DataType,
  { length, restarts, reversed }: Sweep,
): ArrayData {
  checkRows(length, "A column");
  const [fold, taken] = runningFold(op, value.type);
  const program = new RowProgram({ length }, [converted(value, taken), restarts ?? parameter(false, types.bool)]);
  const constants = { SEGMENTED: restarts !== undefined, ANY_ORDER: !/Float(Add|Multiply)/.test(fold) };
  const results = DataBuffer.allocate(length * widthOf(type));
  const pass = constants.ANY_ORDER && currentDevice().looksBack ? lookingBack : inTwoPasses;
  pass(program, { types: { Fold: fold, Stored: ctypeOf(type) }, constants }, results, reversed);
  return arrayData(type, length, [results]);
}

/** For each row: the fold of the valid values of its trailing window, in 64 bits, and their number as uint32. */
export function rolled(op: RunningOp, value: RowExpr, rows: number, { length, restarts }: Sweep): [RowExpr, RowExpr] {
  checkRows(length, "A column");
  const [fold, type] = runningFold(op, value.type);
  const program = new RowProgram({ length }, [converted(value, type), restarts ?? parameter(false, types.bool)]);
  const window = Math.max(1, Math.min(rows, length));
  const { form } = currentDevice();
  const doubles = form === "cpu" && (op === "min" || op === "max") && !restarts && window <= DOUBLING.LONGEST_WINDOW;
  const aliases = { Fold: fold, Stored: ctypeOf(type) };
  const totals = DataBuffer.allocate(length * 8);
  const counts = doubles && !program.output(0).nullable ? undefined : DataBuffer.allocate(length * 4);
  const roll = (name: string, constants: ModuleOptions["constants"], block: number, more?: Arguments): void => {
    const args = { totals, counts, window, rows: length, ...more };
    shaderFor(name, { types: aliases, constants }, program).run("roll", Math.ceil(length / block), args, block);
  };
  const span = (Math.floor(STAGED_ROWS / window) - 1) * window;
  if (doubles) roll("cpu/rolling_extremes", DOUBLING, DOUBLING.BLOCK_ROWS);
  else if (form === "gpu" && span > 0) roll("gpu/rolling", { STAGED_ROWS }, span, { span });
  else roll("common/rolling", {}, window);
  const counted = counts
    ? column(arrayData(types.uint32, length, [counts]))
    : apply({ name: "op_rows_in_window", shader: "aggregates/running" }, [position, word(window)], types.uint32);
  return [column(arrayData(type, length, [totals])), counted];
}
