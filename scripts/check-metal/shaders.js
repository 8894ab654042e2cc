// Reads the text that Metal would be given with clang, as C++ for OpenCL, which has the same address spaces.

import { cpuDevice } from "#src/device/cpu.js";
import { LANGUAGE } from "#src/device/host-compiler.js";
import { metalDialect } from "#src/device/metal-compiler.js";
import { assemble, preludeOf } from "#src/device/module.js";
import { shaderFile, withIncludes } from "#src/device/shader-file.js";
import { inBatches } from "../recorded-modules.js";
import { filesIn } from "../shell.js";
import { treeFaults } from "./syntax-tree.js";
import { faultsOfEach, standIns, zig } from "./tools.js";

const CLANG = [
  ...["clang", "-x", "clcpp", "-cl-std=clc++2021", "--target=spir64", "-cl-no-stdinc", `-I${standIns}`],
  ...["-Xclang", "-cl-ext=-all,+cl_khr_fp16,+__opencl_c_generic_address_space"],
  ...["-fsyntax-only", "-ferror-limit=0", "-fno-caret-diagnostics", "-fno-color-diagnostics"],
  // Metal 3.0 is C++14.
  ...["-Werror=pre-c++17-compat", "-Werror=c++20-extensions", "-Werror=c++23-extensions", "-Werror=c99-extensions"],
  ...["-Werror=vla", "-Werror=gnu-statement-expression", "-Werror=return-type", "-Werror=global-constructors"],
];
const ATTRIBUTES = [
  "buffer",
  "max_total_threads_per_threadgroup",
  "simdgroup_index_in_threadgroup",
  "thread_index_in_simdgroup",
  "threadgroup_position_in_grid",
];

const DIAGNOSTIC = /^(?=.*: (?:fatal error|error|warning): )/m;

/** The files that only the other devices are given. Rows that spill are always partitioned by the CPU. */
const NOT_FOR_METAL = /^cpu\/|^rows\/keys\/partitions\.|^prelude\/(byte_vectors|cpu|cuda|host|hard_f64|msl_in_cxx)\./;

/** Metal copies a struct out of `constant`. OpenCL's implicit constructor and assignment cannot. */
const COPY_FROM_CONSTANT = /note: .*implicit copy .*(address space '__constant'|'(const )?__constant )/;

/**
 * In `c ? s : f()`, OpenCL takes the one struct to be in thread memory and the other to be nowhere. Operands that really
 * differ in type never get this far, since the emulator has compiled them.
 */
function mixesTemporaries(diagnostic) {
  const operands = /incompatible operand types (.*)$/m.exec(diagnostic)?.[1] ?? "";
  return operands.includes("__private") && !/[*]|__(global|local|constant)/.test(operands);
}

/** A substitution fails for no stated reason when the template's body had an error, which is judged on its own. */
const ECHO = /error: no matching function[\s\S]*substitution failure \[with [^\]]*\]$/m;

const isFalseAlarm = (text) => COPY_FROM_CONSTANT.test(text) || mixesTemporaries(text) || ECHO.test(text);

function isFault(diagnostic) {
  const [first] = diagnostic.split("\n");
  const attribute = /unknown attribute '(\w+)'/.exec(first)?.[1];
  if (attribute) return !ATTRIBUTES.includes(attribute);
  // Metal reads 0.1 as a float, and C++ as a double.
  return / error: |double precision constant/.test(first);
}

/** Each diagnostic with its notes. */
async function diagnose(source, flags) {
  const { failed, stdout, stderr } = await zig([...CLANG, ...flags, "-"], source);
  const faults = stderr.split(DIAGNOSTIC).filter(isFault);
  return { faults: failed && !stderr.includes(" error: ") ? [stderr] : faults, stdout };
}

/** A module's namespace is noise in a message, and would keep one fault of many modules from being told once. */
const tidy = (fault) =>
  fault
    .replace(/module_\w{32}::/g, "")
    .split("\n")
    .slice(0, 4)
    .join("\n")
    .trim();

/** False alarms may hide true faults. Those show when `constant` can be copied from and f64 is no struct. */
async function faultsWhenRelaxed(source) {
  const [soft, hard] = ["soft", "hard"].map((kind) => shaderFile(`prelude/${kind}_f64.metal`).text);
  const flags = [
    "-DRELAXED_CHECK",
    "-Xclang",
    "-cl-ext=+cl_khr_fp64,+__opencl_c_fp64,+__opencl_c_program_scope_global_variables",
  ];
  return (await diagnose(source.replace(soft, hard), flags)).faults;
}

async function sourceFaults(source, withTree) {
  const { faults: first, stdout } = await diagnose(source, withTree ? ["-Xclang", "-ast-dump"] : []);
  const second = first.some(isFalseAlarm) ? await faultsWhenRelaxed(source) : [];
  const faults = [...first, ...second].filter((fault) => !isFalseAlarm(fault));
  // The tree shows only what `auto` became.
  const bare = source.match(/^[^/\n]*?(?<!(?:device|threadgroup|thread|constant) (?:const )?)\bauto ?[*&].*/gm) ?? [];
  const inferred = bare.map((line) => `error: a pointer or reference must name its address space: ${line.trim()}`);
  return [...faults, ...inferred, ...treeFaults(stdout)].map(tidy);
}

/** Modules that between them hold every line of all, if numbers and scalar types are not told apart. */
function representatives(modules) {
  const seen = new Set();
  return modules.filter(({ body, includes }) => {
    const before = seen.size;
    const shape = body.replace(/\b(u?(char|short|int|long)|int8_t|float|bool)\b|\d+/g, "#");
    for (const line of [...includes, ...shape.split("\n")]) seen.add(line);
    return seen.size > before;
  });
}

/** A Mac whose GPU fails still needs the CPU's kernels, which are written where g++ and x86-64 are usual. */
export function cpuModuleFaults(modules) {
  const clang = [
    "clang",
    "--target=arm64-apple-macos11",
    ...LANGUAGE,
    "-fsyntax-only",
    "-fno-caret-diagnostics",
    "-w",
    "-",
  ];
  return faultsOfEach(inBatches(modules), async (batch) => {
    const { failed, stderr } = await zig(clang, assemble(cpuDevice().dialect, batch));
    return failed ? stderr.split(DIAGNOSTIC).map(tidy) : [];
  });
}

/** clang reads every module. Its syntax tree is large, so only that of the representatives is searched. */
export function moduleFaults(modules) {
  const searched = new Set(representatives(modules));
  const runs = [true, false].flatMap((withTree) => {
    const some = modules.filter((module) => searched.has(module) === withTree);
    return inBatches(some).map((batch) => ({ batch, withTree }));
  });
  return faultsOfEach(runs, ({ batch, withTree }) => sourceFaults(assemble(metalDialect, batch), withTree));
}

/** The files of shaders/ that Metal may be given, but that are in none of the modules. */
export function uncheckedFiles(modules) {
  const seen = new Set(modules.map(({ file }) => file.path));
  preludeOf(metalDialect.prelude, seen);
  for (const { includes } of modules) withIncludes(includes, seen);
  const all = filesIn(["shaders"]).map((path) => path.slice("shaders/".length));
  return all.filter((path) => !seen.has(path) && !NOT_FOR_METAL.test(path));
}
