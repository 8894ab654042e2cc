// The kernel that writes a program's one output as a column. Fused programs and the steps of generic ones share it.

import type { DataBuffer } from "../../device/buffer.js";
import { currentDevice } from "../../device/current.js";
import { formOf, Shader, type Tier } from "../../device/shader.js";
import { gridFor, LANES } from "../grid.js";
import type { FlatProgram } from "../rows/flat-program.js";

export interface MapKernel {
  readonly shader: Shader;
  /** The threadgroups or tasks for so many rows. */
  gridFor(rows: number): number;
}

/** A result of this size would push all else out of a CPU's cache, and be gone from there before it is read. */
const FEWEST_STREAMED_BYTES = 2 ** 24;

/** The argument `streams` of a kernel that writes this buffer. Only a CPU's forms have it. */
export function streamsInto(values: DataBuffer | undefined): 1 | undefined {
  return values && values.size >= FEWEST_STREAMED_BYTES && currentDevice().form === "cpu" ? 1 : undefined;
}

export function mapKernel(program: FlatProgram, tier: Tier): MapKernel {
  const { ctype, validWith } = program.output(0);
  const toBits = ctype === "bool";
  const tiles = currentDevice().form === "gpu" ? program.tiles : 1;
  const constants = { TO_BITS: toBits, VALID_BY_TILE: validWith !== undefined, TILES: tiles };
  return {
    shader: new Shader(formOf("map"), { types: { Stored: toBits ? "uint" : ctype }, constants }, program, tier),
    gridFor: (rows) => gridFor(rows, tiles * LANES),
  };
}
