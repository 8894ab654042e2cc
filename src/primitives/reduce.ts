// Reduce: folds of row expressions over all rows, many of them in one pass.

import { type ArrayData, checkRows } from "../arrow/data.js";
import { at, type Place } from "../device/arguments.js";
import { DataBuffer } from "../device/buffer.js";
import { currentDevice } from "../device/current.js";
import { Key } from "../device/key.js";
import type { ModuleOptions } from "../device/module.js";
import { formOf, type Generated, Shader } from "../device/shader.js";
import { raiseFaults } from "./rows/faults.js";
import type { FlatProgram } from "./rows/flat-program.js";
import type { RowExpr } from "./rows/row-expr.js";
import { RowProgram, type Rows } from "./rows/row-program.js";
import { fusedShader, inFusableParts } from "./tiers/choose.js";
import { Stepwise } from "./tiers/stepwise.js";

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

const isOrdered = ({ value }: Fold): boolean => value.type.id === "float64";
const blocksIn = (rows: number, blockRows = BLOCK_ROWS): number => Math.max(1, Math.ceil(rows / blockRows));

function optionsFor(folds: readonly Fold[], program: FlatProgram): ModuleOptions {
  const onGpu = currentDevice().form === "gpu";
  return {
    types: foldTypes(folds),
    constants: onGpu ? { TILES: program.tiles } : { ANY_ORDER: !folds.some(isOrdered) },
  };
}

/** One kernel for all the folds. */
function reduceFused(shader: Shader, folds: number, { length, limit }: Rows, totals: Place): void {
  const blocks = blocksIn(length);
  const partials = blocks === 1 ? totals : DataBuffer.allocate(folds * blocks * 8);
  shader.run("reduce_blocks", blocks, { partials, blocks, limit, rows: length });
  if (blocks > 1) shader.run("reduce_partials", 1, { partials, totals, blocks });
}

/** A kernel for each fold. Integers may be folded in the pass's own blocks, which are shorter on the CPU. */
function reduceStepwise(program: FlatProgram, folds: readonly Fold[], totals: Place): void {
  const { length, limit } = program.rows;
  const steps = new Stepwise(program, { fewestBlockRows: folds.some(isOrdered) ? BLOCK_ROWS : 1, stopsAtLimit: true });
  const partialRows = Math.min(steps.pass.blockRows, BLOCK_ROWS);
  const blocks = blocksIn(length, partialRows);
  const all = blocks === 1 ? totals : at(DataBuffer.allocate(folds.length * blocks * 8), 0);
  const partialsOf = (n: number): Place => at(all.buffer, all.offset + n * blocks * 8);
  const shaders = folds.map((fold, n) => {
    const one = steps.programOf([program.outputs[n]]);
    const shaderOf = (generated: Generated): Shader => new Shader(formOf("reduce"), optionsFor([fold], one), generated);
    const partials = steps.pass.moving(partialsOf(n), 64 / partialRows);
    steps.pass.add(shaderOf(one), "reduce_blocks", { partials, limit }, blocksIn);
    // Merging the partial results reads no vector, and the pass will have freed those.
    return shaderOf({ key: one.key, source: () => one.source(), values: [] });
  });
  steps.pass.run();
  for (const [n, shader] of blocks > 1 ? shaders.entries() : []) {
    shader.run("reduce_partials", 1, {
      partials: partialsOf(n),
      totals: at(totals.buffer, totals.offset + n * 8),
      blocks,
    });
  }
}

/** One row for each fold, of its value's type, side by side in one buffer. They stay on the device. */
export function reduce(folds: readonly Fold[], rows: Rows): ArrayData[] {
  if (folds.length === 0) return [];
  checkRows(rows.length, "A column");
  const totals = DataBuffer.allocate(folds.length * 8);
  let done = 0;
  for (const part of inFusableParts(folds)) {
    const program = new RowProgram(
      rows,
      part.map(({ value }) => value),
    );
    const fused = fusedShader(formOf("reduce"), optionsFor(part, program), program);
    if (fused) reduceFused(fused, part.length, rows, at(totals, done * 8));
    else reduceStepwise(program, part, at(totals, done * 8));
    raiseFaults(program);
    done += part.length;
  }
  return folds.map(({ value }, n) => ({ type: value.type, length: 1, offset: n, buffers: [totals], children: [] }));
}

/** `reduce` of integers, read on the host with one wait. */
export function reduceToHost(folds: readonly Fold[], rows: Rows): bigint[] {
  const totals = reduce(folds, rows)[0]?.buffers[0].view();
  return folds.map(({ value }, n) =>
    value.type.id === "int64" ? totals.getBigInt64(n * 8, true) : totals.getBigUint64(n * 8, true),
  );
}
