import { CompileDeferred } from "#src/device/compile.js";

export { eachCompiledTogether } from "#src/device/compile.js";

/** What `work` returns or throws. Unlike `assert.throws`, it lets a deferred compilation through. */
export function outcomeOf(work) {
  try {
    return work();
  } catch (error) {
    if (error instanceof CompileDeferred) throw error;
    return error;
  }
}
