// Map: a row expression becomes a column.

import { type ArrayData, arrayData, checkRows } from "../arrow/data.js";
import { bitmapBytes, widthOf } from "../arrow/layout.js";
import { DataBuffer } from "../device/buffer.js";
import { currentDevice } from "../device/current.js";
import { formOf, Shader } from "../device/shader.js";
import { ready } from "./columns/ready.js";
import { gather } from "./gather.js";
import { gridFor, LANES } from "./grid.js";
import { copyBytes } from "./map-bytes.js";
import { nullsOf } from "./rows/accessors.js";
import { ctypeOf } from "./rows/ctype.js";
import { raiseFaults } from "./rows/faults.js";
import { lower } from "./rows/lower.js";
import type { RowExpr } from "./rows/row-expr.js";
import { RowProgram, type Rows } from "./rows/row-program.js";

/** The one input bitmap that is the output's too, if there is such a one. */
function sharedValidity(program: RowProgram): DataBuffer | undefined {
  const nullable = program.output(0).validWith?.filter((step) => program.steps[step].nullable);
  if (nullable?.length !== 1) return undefined;
  const { node, data } = program.steps[nullable[0]];
  return node.kind === "column" && data?.offset === 0 ? nullsOf(data) : undefined;
}

/** The bitmap of the program's output, and the same again if the kernel must write it. */
export function validityOf(program: RowProgram): [bitmap?: DataBuffer, toWrite?: DataBuffer] {
  const shared = sharedValidity(program);
  if (shared || !program.output(0).nullable) return [shared];
  const bitmap = DataBuffer.allocate(bitmapBytes(program.rows.length));
  return [bitmap, bitmap];
}

/** One launch, for a bool or fixed-width expression. Rows that `rows.keep` drops get arbitrary values. */
export function mapValues(expr: RowExpr, rows: Rows): ArrayData {
  const { length } = rows;
  checkRows(length, "A column");
  const program = new RowProgram(rows, [expr]);
  const { ctype, validWith } = program.output(0);
  const toBits = ctype === "bool";
  const tiles = currentDevice().form === "gpu" ? program.tiles : 1;
  const constants = { TO_BITS: toBits, VALID_BY_TILE: validWith !== undefined, TILES: tiles };
  const shader = new Shader(formOf("map"), { types: { Stored: toBits ? "uint" : ctype }, constants }, program);

  const values = DataBuffer.allocate(toBits ? bitmapBytes(length) : length * widthOf(expr.type));
  const [bitmap, validity] = validityOf(program);
  shader.run("map", gridFor(length, tiles * LANES), { values, validity, limit: rows.limit, rows: length });
  raiseFaults(program);
  return arrayData(expr.type, length, [values], bitmap);
}

/** Runs an expression for what its functions write. The caller raises the faults, if it has not seen them before. */
export function visit(expr: RowExpr, rows: Rows): RowProgram {
  const program = new RowProgram(rows, [expr]);
  new Shader("common/visit", {}, program).run("visit", rows.length, {});
  return program;
}

/** The expression's first `rows` rows, of any type. A bare column is returned as it is. */
export function evaluate(expr: RowExpr, rows: number): ArrayData {
  const node = lower(expr, rows);
  if (node.kind === "column") return ready(node.data);
  if (node.kind === "scalar" && rows === 1) return node.data;
  if (node.kind === "lookup") return gather(node.data, node.args[0], rows);
  if (node.type.id === "null") return arrayData(node.type, rows, []);
  return ctypeOf(node.type) === "Bytes" ? copyBytes(node, rows) : mapValues(node, { length: rows });
}
