// The two kernels that run a program once for each row. They only launch: the callers raise the program's faults.

import { type ArrayData, arrayData } from "../../arrow/data.js";
import { bitmapBytes, widthOf } from "../../arrow/layout.js";
import type { DataType } from "../../arrow/type.js";
import { DataBuffer } from "../../device/buffer.js";
import { currentDevice } from "../../device/current.js";
import { formOf, Shader } from "../../device/shader.js";
import { gridFor, LANES } from "../grid.js";
import { nullsOf } from "./accessors.js";
import type { FlatProgram } from "./flat-program.js";

/** The one input bitmap that is the output's too, if there is such a one. */
function sharedValidity(program: FlatProgram): DataBuffer | undefined {
  const nullable = program.output(0).validWith?.filter((step) => program.steps[step].nullable);
  if (nullable?.length !== 1) return undefined;
  const { node, data } = program.steps[nullable[0]];
  return node.kind === "column" && data?.offset === 0 ? nullsOf(data) : undefined;
}

/** The bitmap of the program's output, and the same again if the kernel must write it. */
export function validityOf(program: FlatProgram): [bitmap?: DataBuffer, toWrite?: DataBuffer] {
  const shared = sharedValidity(program);
  if (shared || !program.output(0).nullable) return [shared];
  const bitmap = DataBuffer.allocate(bitmapBytes(program.rows.length));
  return [bitmap, bitmap];
}

/** The program's one output, which is a bool or has a fixed width, as a column of this type. */
export function launchMap(program: FlatProgram, type: DataType): ArrayData {
  const { length, limit } = program.rows;
  const { ctype, validWith } = program.output(0);
  const toBits = ctype === "bool";
  const tiles = currentDevice().form === "gpu" ? program.tiles : 1;
  const constants = { TO_BITS: toBits, VALID_BY_TILE: validWith !== undefined, TILES: tiles };
  const shader = new Shader(formOf("map"), { types: { Stored: toBits ? "uint" : ctype }, constants }, program);

  const values = DataBuffer.allocate(toBits ? bitmapBytes(length) : length * widthOf(type));
  const [bitmap, validity] = validityOf(program);
  shader.run("map", gridFor(length, tiles * LANES), { values, validity, limit, rows: length });
  return arrayData(type, length, [values], bitmap);
}

/** Runs the program for what its functions write. */
export function launchVisit(program: FlatProgram): void {
  new Shader("common/visit", {}, program).run("visit", program.rows.length, {});
}
