// Compiles shaders for the emulator: unoptimised, which is quickest, and with a call before every access to memory.

import { spawnSync } from "node:child_process";
import { addonPart } from "#src/device/addon.js";
import { digest } from "#src/device/digest.js";
import { hostCompiler } from "#src/device/host-compiler.js";
import { withIncludes } from "#src/device/shader-file.js";
import { builtOnce } from "../built-once.js";
import { strictDialect } from "../strict.js";

/** This folder, as shaders name it. */
const HERE = "../test/support/emulator";
const SYSTEM_HEADERS = ["dlfcn", "pthread", "stdarg", "stdint", "stdio", "stdlib", "string", "sys/mman"];
const native = addonPart("cpu");

// Software float64 is compiled once, optimised, into the runtime. Kernels see its text, but emit no code for it.
const softF64 = (linkage, text) =>
  `#pragma GCC visibility push(default)\n#define inline ${linkage}\n${text}\n#undef inline\n#pragma GCC visibility pop`;

export const emulatorDialect = strictDialect(
  `#include "${HERE}/prelude.metal"`,
  ({ symbol, callee, args, per, shared }) => {
    const place = per === "item" ? "index" : "thread_at(index, groups, local)";
    const run =
      per === "item"
        ? `emulator_run_items(launch, body_${symbol}, __builtin_offsetof(${args}, items))`
        : `emulator_run_groups(launch, body_${symbol}, ${shared ? `sizeof(${shared})` : 0})`;
    return `static void body_${symbol}(const void* a, uint index, uint groups, uint local, void* shared) {
  ${callee}(*static_cast<const ${args}*>(a), ${place}${shared ? `, *static_cast<${shared}*>(shared)` : ""});
}
extern "C" __attribute__((visibility("default"))) void ${symbol}(void* launch, uint, uint, uint) { ${run}; }`;
  },
  softF64("extern inline __attribute__((gnu_inline))", '#include "prelude/soft_f64.metal"'),
);

function startRuntime() {
  const compiler = hostCompiler(["-O2", "-fno-omit-frame-pointer", "-fno-threadsafe-statics"]);
  const source = [
    ...SYSTEM_HEADERS.map((name) => `#include <${name}.h>`),
    withIncludes([`${HERE}/runtime.h`, "prelude/host.metal"]),
    softF64("inline __attribute__((used, flatten))", withIncludes(["prelude/soft_f64.metal"])),
  ].join("\n");
  const runtime = builtOnce(digest(compiler.identity, source), (path) => {
    const [complaint] = compiler.compile([source], [path]);
    if (complaint) throw new Error(`The emulator's runtime does not compile:\n${complaint}`);
  });
  native.launch(native.load(runtime, "emulator_start"), new Uint32Array(1), 1, new Int32Array(1));
}

function makeCompiler() {
  startRuntime();
  // The compiler's instrumentation is wanted, but not its sanitizer library: the runtime stands in for that.
  const instrument = hostCompiler([]).identity.includes("__clang__")
    ? ["-Xclang", "-fsanitize=thread", "-mllvm", "-tsan-instrument-read-before-write"]
    : ["-fsanitize=thread", "--param=tsan-instrument-func-entry-exit=0"];
  const linking = process.platform === "darwin" ? ["-undefined", "dynamic_lookup"] : [];
  const { identity, compile } = hostCompiler(["-O0", "-g1", "-fno-omit-frame-pointer", ...instrument, ...linking]);
  return { identity, compile, load: (path, symbol) => ({ path, symbol, code: native.load(path, symbol) }) };
}

let compiler;

export function emulatorCompiler() {
  compiler ??= makeCompiler();
  return compiler;
}

/** The shader lines behind offsets into a kernel's library, where binutils can tell. */
export function sourceLines(kernel, offsets) {
  const addresses = [...offsets].map((offset) => offset.toString(16));
  const { stdout } = spawnSync("addr2line", ["-e", kernel.path, ...addresses], { encoding: "utf8" });
  return (stdout ?? "").match(/(?:\w+\/\w+\.metal|generated):\d+/g) ?? [];
}
