// Shader text for Metal, and Metal's own compiler.

import { readFileSync, writeFileSync } from "node:fs";
import { BroadheadError } from "../errors.js";
import type { Handle } from "./addon.js";
import { type Compiler, type Dialect, type Entry, GROUP_SIZE, type Kernel } from "./device.js";
import { digest } from "./digest.js";

type Library = Handle<"Metal library">;

export interface NativeCompiler {
  /** For each source its library, or the compiler's complaint. */
  compile(sources: readonly string[]): (Library | string)[];
  pipeline(library: Library, symbol: string, threads: number): Kernel;
}

const THREADGROUP_BYTES = 32768;

/** Metal's compiler lets a kernel ask for too much, and fails only when the pipeline is made. */
export function threadgroupLimit(shared: string | undefined): string {
  if (!shared) return "";
  return `static_assert(sizeof(${shared}) <= ${THREADGROUP_BYTES}, "Metal has 32 KB of threadgroup memory");`;
}

function entryPoint({ symbol, callee, args, per, shared }: Entry): string {
  if (per === "task") return `#error "${callee} is a CPU form"`;
  // A thread's place comes from its SIMD group and lane, since Metal does not promise how threads are dealt to them.
  const body =
    per === "item"
      ? `for (ulong i = group * GROUP_SIZE + place; i < a.items; i += groups * GROUP_SIZE) ${callee}(a, Index(i));`
      : `${shared ? `threadgroup ${shared} shared;` : ""}
  ${callee}(a, thread_at(group, groups, place)${shared ? ", shared" : ""});`;
  return `${threadgroupLimit(shared)}
[[max_total_threads_per_threadgroup(${GROUP_SIZE})]] kernel void ${symbol}(
    constant ${args}& a [[buffer(0)]], constant GridPart& part [[buffer(1)]],
    uint position [[threadgroup_position_in_grid]],
    uint simd [[simdgroup_index_in_threadgroup]], uint lane [[thread_index_in_simdgroup]]) {
  const uint group = part.first + position, groups = part.total, place = simd * LANES + lane;
  ${body}
}`;
}

export const metalDialect: Dialect = {
  prelude: `#define HAS_ATOMIC64 0
#define LOADS_WHOLE_WORDS
#include "prelude/metal.metal"
#include "prelude/soft_mulhi.metal"
#include "prelude/soft_f64.metal"
`,
  entryPoint,
};

/**
 * Metal keeps what it has compiled in a cache of its own, by source text, and gives out no binary. So what goes in our
 * cache is the text that it accepted: loading that again in a new process finds Metal's entry.
 */
export function metalCompiler(native: NativeCompiler, identity: string): Compiler {
  const bySource = new Map<string, Library>();
  const byPath = new Map<string, Library>();

  function libraryAt(path: string): Library {
    const source = readFileSync(path, "utf8");
    const library = bySource.get(digest(source)) ?? native.compile([source])[0];
    if (typeof library === "string") throw new BroadheadError("device", `Compiling for metal failed:\n${library}`);
    byPath.set(path, library);
    return library;
  }

  return {
    recipe: { kind: "metal" },
    identity,
    compile: (sources, paths) =>
      native.compile(sources).map((result, i) => {
        if (typeof result === "string") return result;
        bySource.set(digest(sources[i]), result);
        writeFileSync(paths[i], sources[i]);
        return undefined;
      }),
    load: (path, symbol) => native.pipeline(byPath.get(path) ?? libraryAt(path), symbol, GROUP_SIZE),
  };
}
