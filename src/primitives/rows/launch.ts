// The ways to run a program once for each row. They only launch: the callers raise the program's faults.

import { type ArrayData, arrayData } from "../../arrow/data.js";
import { bitmapBytes, widthOf } from "../../arrow/layout.js";
import type { DataType } from "../../arrow/type.js";
import { DataBuffer } from "../../device/buffer.js";
import { Shader } from "../../device/shader.js";
import { tierOfWhole } from "../../device/tiers.js";
import { fusedShader, isReady } from "../tiers/choose.js";
import { mapKernel, streamsInto } from "../tiers/map-kernel.js";
import { Stepwise } from "../tiers/stepwise.js";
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
  const values = DataBuffer.allocate(program.output(0).ctype === "bool" ? bitmapBytes(length) : length * widthOf(type));
  const [bitmap, validity] = validityOf(program);
  const { shader, gridFor } = mapKernel(program, tierOfWhole());
  if (isReady(shader, program))
    shader.run("map", gridFor(length), { values, validity, limit, rows: length, streams: streamsInto(values) });
  else {
    const into = new Map([[program.outputs[0], () => ({ values, validity })]]);
    new Stepwise(program, { into, stopsAtLimit: true }).pass.run();
  }
  return arrayData(type, length, [values], bitmap);
}

/** A bitmap of the rows that the program keeps. Its one output must say the same, which is how a fused kernel writes it. */
export function launchMask(program: FlatProgram): DataBuffer {
  const { length } = program.rows;
  const mask = DataBuffer.allocate(bitmapBytes(length));
  const { shader, gridFor } = mapKernel(program, tierOfWhole());
  if (isReady(shader, program)) shader.run("map", gridFor(length), { values: mask, rows: length });
  else new Stepwise(program, { keptInto: mask, skipsOutputs: true }).pass.run();
  return mask;
}

/** Runs the program for what its functions write. */
export function launchVisit(program: FlatProgram): void {
  const fused = fusedShader("common/visit", {}, program);
  if (fused) fused.run("visit", program.rows.length, {});
  else {
    const leaves = program.output(0).node.kind === "apply" ? program.outputs[0] : undefined;
    const steps = new Stepwise(program, { leaves });
    if (leaves !== undefined) {
      steps.pass.add(new Shader("common/visit", {}, steps.programOf([leaves])), "visit", {}, (rows) => rows);
    }
    steps.pass.run();
  }
}
