// Strict mode: a device that is given exactly the shader text that Metal would be, and no more than Metal's resources.

import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadListeners } from "#src/device/compile.js";
import { threadgroupLimit } from "#src/device/metal-compiler.js";

/**
 * A dialect with software float64 and mulhi, 32-bit atomics and Metal's threadgroup memory. `base` is the device's prelude up to
 * its float64 type, which is `softF64`.
 */
export function strictDialect(base, entryPoint, softF64 = '#include "prelude/soft_f64.metal"') {
  return {
    strict: true,
    prelude: `#define HAS_ATOMIC64 0
#define LOADS_WHOLE_WORDS
#define HAS_SOFT_MULHI
${base}
#include "prelude/soft_mulhi.metal"
${softF64}
#define double Metal_has_no_double
`,
    entryPoint(entry) {
      if (entry.per === "task") return `#error "${entry.callee} is a CPU form"`;
      return `${threadgroupLimit(entry.shared)}\n${entryPoint(entry)}`;
    },
  };
}

// For `npm run check:metal`: each module that a strict device or the CPU loads is written to this folder.
const records = process.env.BROADHEAD_STRICT_MODULES;
if (records) {
  mkdirSync(records, { recursive: true });
  loadListeners.add((device, { id, includes, body, layout, file: { path, entries } }) => {
    const { form, dialect } = device;
    if ((form === "gpu" && !dialect.strict) || path.startsWith("..")) return;
    const partial = join(records, `${id}.${process.pid}`);
    writeFileSync(partial, JSON.stringify({ form, id, includes, body, layout, file: { path, entries } }));
    renameSync(partial, join(records, `${form}-${id}.json`));
  });
}
