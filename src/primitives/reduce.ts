// Reduce: folds of row expressions over all rows, any number of them in one pass.

import { type ArrayData, checkRows } from "../arrow/data.js";
import { DataBuffer } from "../device/buffer.js";
import { currentDevice } from "../device/current.js";
import { Key } from "../device/key.js";
import type { ModuleOptions } from "../device/module.js";
import { formOf, Shader } from "../device/shader.js";
import { raiseFaults } from "./rows/faults.js";
import type { RowExpr } from "./rows/row-expr.js";
import { RowProgram, type Rows } from "./rows/row-program.js";

/**
 * Combines the valid values of an int64, uint64 or float64 expression. Integers wrap. `min` and `max` take integers
 * only, and without values give the far end of the type. `or` is of their bits, and has no grouped form.
 */
export interface Fold {
  readonly op: "add" | "multiply" | "min" | "max" | "or";
  readonly value: RowExpr;
  /** For a grouped float sum only: a second value of each row, which is added to the same exact total. */
  readonly also?: RowExpr;
}

/** As in rows/aggregates/folds.metal. */
const BLOCK_ROWS = 16384;
const FOLDS = { add: "AddFold", multiply: "MultiplyFold", min: "MinFold", max: "MaxFold", or: "OrFold" };

const knownTypes = new Map<Key, Record<string, string>>();

function foldTypes(folds: readonly Fold[]): Record<string, string> {
  const key = Key.EMPTY.andAll(folds.map(({ op }) => op));
  let types = knownTypes.get(key);
  if (!types) {
    types = Object.fromEntries(folds.map(({ op }, n) => [`Fold${n}`, `${FOLDS[op]}<Value${n}>`]));
    knownTypes.set(key, types);
  }
  return types;
}

/** One row for each fold, of its value's type, side by side in one buffer. They stay on the device. */
export function reduce(folds: readonly Fold[], rows: Rows): ArrayData[] {
  if (folds.length === 0) return [];
  checkRows(rows.length, "A column");
  const program = new RowProgram(
    rows,
    folds.map(({ value }) => value),
  );
  const constants: ModuleOptions["constants"] =
    currentDevice().form === "gpu"
      ? { TILES: program.tiles }
      : { ANY_ORDER: folds.every(({ value }) => value.type.id !== "float64") };
  const shader = new Shader(formOf("reduce"), { types: foldTypes(folds), constants }, program);

  const blocks = Math.max(1, Math.ceil(rows.length / BLOCK_ROWS));
  const partials = DataBuffer.allocate(folds.length * blocks * 8);
  shader.run("reduce_blocks", blocks, { partials, blocks, limit: rows.limit, rows: rows.length });
  const totals = blocks === 1 ? partials : DataBuffer.allocate(folds.length * 8);
  if (blocks > 1) shader.run("reduce_partials", 1, { partials, totals, blocks });
  raiseFaults(program);
  return folds.map(({ value }, n) => ({ type: value.type, length: 1, offset: n, buffers: [totals], children: [] }));
}

/** `reduce` of integers, read on the host with one wait. */
export function reduceToHost(folds: readonly Fold[], rows: Rows): bigint[] {
  const totals = reduce(folds, rows)[0]?.buffers[0].view();
  return folds.map(({ value }, n) =>
    value.type.id === "int64" ? totals.getBigInt64(n * 8, true) : totals.getBigUint64(n * 8, true),
  );
}
