// The system's C++ compiler, making libraries for this very processor.

import { spawnSync } from "node:child_process";
import { closeSync, existsSync, openSync, readFileSync, readSync, statSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { join } from "node:path";
import { BroadheadError } from "../errors.js";
import { once } from "../once.js";
import { addonPart } from "./addon.js";
import type { Compiler, Kernel } from "./device.js";
import { digest } from "./digest.js";
import { cacheFolder, tryToKeep } from "./disk-cache.js";

const native = addonPart<{ compiler: string; load(path: string, symbol: string): Kernel }>("cpu");

/** Apple's clang aims at the M1 by itself, and not all its versions know `native`. */
const ARM_TARGET = process.platform === "darwin" ? [] : ["-mcpu=native"];
const TARGET = process.arch === "x64" ? ["-march=native", "-mprefer-vector-width=512"] : ARM_TARGET;
export const LANGUAGE = [
  "-x",
  "c++",
  "-std=c++14",
  "-fsigned-char",
  "-fno-exceptions",
  "-fno-rtti",
  "-fno-strict-aliasing",
];
/** Results must match the other devices' bit for bit, so nothing is contracted. No kernel reads errno or a flag. */
export const FLOATS = ["-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"];
const OUTPUT = ["-shared", "-fPIC", "-fvisibility=hidden", "-fno-stack-protector", "-pipe", "-w"];
/** These passes move loads under conditions and merge branches, after which g++ cannot vectorise the loop. */
const FOR_GCC = ["-fno-tree-sink", "-fno-tree-pre", "-fno-thread-jumps", "-fno-split-paths"];
/** Linking the standard libraries takes longer than compiling a kernel. macOS insists on its own. */
const LIBRARIES = process.platform === "darwin" ? [] : ["-nostdlib", "-lgcc"];

/** All that `-march=native` goes by. A home folder may be shared between machines, and virtual ones hide their model. */
function processor(): string {
  if (process.platform !== "linux") return cpus()[0].model;
  // The kernel writes this file as it is read, and the first core's part comes first.
  const [file, bytes] = [openSync("/proc/cpuinfo", "r"), Buffer.alloc(8192)];
  const [first] = bytes.toString("utf8", 0, readSync(file, bytes)).split("\n\n");
  closeSync(file);
  return first.match(/^(model|cpu family|flags|Features|CPU ).*/gm)?.join() ?? first;
}

/** Changes when the program is replaced, and is undefined when it is not installed. */
function stampOf(program: string): string | undefined {
  const folders = program.includes("/") ? [""] : (process.env.PATH ?? "").split(":");
  const path = folders.map((folder) => join(folder, program)).find((place) => existsSync(place));
  if (!path) return undefined;
  const { size, mtimeMs } = statSync(path);
  return `${path} ${size} ${mtimeMs}`;
}

/** `command` may have several words, as CXX may. */
export function hostCompiler(extraFlags: readonly string[]): Compiler {
  const command = process.env.CXX || native.compiler;
  const common = [...LANGUAGE, ...TARGET, ...FLOATS, ...OUTPUT, ...extraFlags];

  function probe(): { flags: string; identity: string } {
    // The predefined macros name the compiler, its version and every instruction set in use.
    const macros = spawnSync(`${command} ${common.join(" ")} -dM -E /dev/null`, { shell: true, encoding: "utf8" });
    if (macros.status !== 0) {
      throw new BroadheadError(
        "device",
        `Broadhead compiles its CPU kernels with "${command}", which failed: ${macros.stderr.trim()}. ` +
          "Install g++ (on macOS: xcode-select --install), or set CXX to a C++ compiler.",
      );
    }
    const flags = [...common, ...(macros.stdout.includes("__clang__") ? [] : FOR_GCC)].join(" ");
    return { flags, identity: [command, flags, ...macros.stdout.split("\n").sort()].join("\n") };
  }
  const probed = once(probe);

  /**
   * The identity is remembered beside the kernels. That spares a first query the start of a compiler, and lets compiled
   * kernels run where the compiler has since been removed.
   */
  const identity = once((): string => {
    const path = join(cacheFolder(), "compilers", digest(command, ...common, ...FOR_GCC, processor()));
    const stamp = stampOf(command.split(" ")[0]);
    const [keptStamp, ...kept] = existsSync(path) ? readFileSync(path, "utf8").split("\n") : [];
    if (kept.length > 0 && (stamp === undefined || stamp === keptStamp)) return kept.join("\n");
    tryToKeep(path, `${stamp}\n${probed().identity}`);
    return probed().identity;
  });

  const linking = (objects: string, to: string): string =>
    `${command} ${probed().flags} -x none ${objects} ${LIBRARIES.join(" ")} -o ${to}`;

  return {
    recipe: { kind: "host", flags: extraFlags },

    get identity(): string {
      return identity();
    },

    compile(sources, paths) {
      paths.forEach((path, i) => {
        writeFileSync(`${path}.cc`, sources[i]);
      });
      // Callers cannot await, and Node waits for one child only, so xargs spreads the work.
      // Temporary files go beside the result, so that only one disk needs space.
      const steps = `${command} ${probed().flags} -c "$0.cc" -o "$0.o" && ${linking('"$0.o"', '"$0.part"')}`;
      const script = `export TMPDIR="\${0%/*}"; { ${steps}; } 2>"$0.log" && mv "$0.part" "$0"`;
      const jobs = String(availableParallelism());
      const { error } = spawnSync("xargs", ["-0", "-n1", "-P", jobs, "sh", "-c", script], { input: paths.join("\0") });
      if (error) throw new BroadheadError("device", `Starting the C++ compiler failed: ${error.message}`);
      // The compiler may have gone since it was probed.
      if (!paths.some((path) => existsSync(path))) probe();
      return paths.map((path) => {
        if (existsSync(path)) return undefined;
        return (existsSync(`${path}.log`) && readFileSync(`${path}.log`, "utf8")) || "The compiler was stopped.";
      });
    },

    link(objects, path) {
      const { status, stderr } = spawnSync("sh", ["-c", linking('"$@"', '"$0"'), path, ...objects]);
      if (status !== 0) throw new BroadheadError("device", `Linking the CPU's kernels failed: ${stderr}`);
    },

    load: native.load,
  };
}
