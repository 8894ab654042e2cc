// How a primitive picks between a kernel that is fused with its program and generic ones.

import type { ModuleOptions } from "../../device/module.js";
import { Shader } from "../../device/shader.js";
import { takesFused, tierOfWhole } from "../../device/tiers.js";
import type { FlatProgram } from "../rows/flat-program.js";
import { StoredOutputs } from "./stored.js";

/** A fused kernel has at most this many folds or terms, so that the time to compile a wide query grows linearly. */
const MOST_FUSED_OUTPUTS = 16;

export function inFusableParts<T>(outputs: readonly T[]): T[][] {
  return Array.from({ length: Math.ceil(outputs.length / MOST_FUSED_OUTPUTS) }, (_, part) =>
    outputs.slice(part * MOST_FUSED_OUTPUTS, (part + 1) * MOST_FUSED_OUTPUTS),
  );
}

/** Whether to run the shader, which is fused with this program. */
export function isReady(fused: Shader, program: FlatProgram): boolean {
  if (fused.tier === "generic") return true;
  return program.canFuse && takesFused(fused, program.rows.length * program.operations);
}

/** The shader fused with the program, if that is ready. */
export function fusedShader(name: string, options: ModuleOptions, program: FlatProgram): Shader | undefined {
  const fused = new Shader(name, options, program, tierOfWhole());
  return isReady(fused, program) ? fused : undefined;
}

/** The same, or else the shader over the program's stored outputs. */
export function shaderFor(name: string, options: ModuleOptions, program: FlatProgram): Shader {
  return fusedShader(name, options, program) ?? new Shader(name, options, new StoredOutputs(program).programOf());
}
