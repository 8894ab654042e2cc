// Finding and calling NVIDIA's run-time compiler.

import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { BroadheadError } from "../errors.js";
import { addonPart, type Handle, packageRoot } from "./addon.js";
import type { Compiler, CudaTarget } from "./device.js";

interface Library {
  readonly handle: Handle<"NVRTC">;
  readonly version: string;
  /** Those that it has machine code for, ascending. */
  readonly architectures: Int32Array;
}

const native = addonPart<{
  open(path: string): Library | undefined;
  compile(
    sources: readonly string[],
    flags: readonly string[],
    library: Library["handle"],
    toPtx: boolean,
  ): (Uint8Array | string)[];
}>("nvrtc");

/** Kernels take their arguments as grid constants, and rely on each thread being scheduled on its own. */
const OLDEST_ARCHITECTURE = 70;
const NAMES = ["libnvrtc.so.13", "libnvrtc.so.12"];

/** Where pip puts NVRTC, in each Python environment that this process can know of without starting a Python. */
function pipFolders(): string[] {
  const { BROADHEAD_PYTHON, VIRTUAL_ENV, CONDA_PREFIX, PATH = "" } = process.env;
  const programFolders = [...(BROADHEAD_PYTHON ? [dirname(BROADHEAD_PYTHON)] : []), ...PATH.split(delimiter)];
  const prefixes = [
    VIRTUAL_ENV,
    CONDA_PREFIX,
    ...programFolders.map((folder) => dirname(folder)),
    join(packageRoot, ".venv"),
    join(homedir(), ".local"),
  ];
  // A relative path would load code from whatever folder a notebook lies in.
  const libs = [...new Set(prefixes)].flatMap((prefix) => (prefix?.startsWith("/") ? join(prefix, "lib") : []));
  const pythons = libs
    .filter(existsSync)
    .flatMap((lib) => readdirSync(lib).flatMap((name) => (name.startsWith("python3") ? join(lib, name) : [])));
  const packages = pythons.flatMap((python) => ["site-packages", "dist-packages"].map((name) => join(python, name)));
  return packages.flatMap((folder) => ["cu13", "cuda_nvrtc"].map((name) => join(folder, "nvidia", name, "lib")));
}

/** Each NVRTC that is installed, opened only when those before it have been passed over. */
function* libraries(): Generator<Library> {
  const { BROADHEAD_NVRTC, CUDA_HOME = "/usr/local/cuda", CONDA_PREFIX } = process.env;
  function* paths(): Generator<string> {
    const inEach = (folders: string[]): string[] =>
      folders.flatMap((folder) => NAMES.map((name) => join(folder, name)));
    yield* inEach(["", join(CUDA_HOME, "lib64"), ...(CONDA_PREFIX ? [join(CONDA_PREFIX, "lib")] : [])]);
    yield* inEach(pipFolders());
  }
  for (const path of BROADHEAD_NVRTC ? [BROADHEAD_NVRTC] : paths()) {
    const library = native.open(path);
    if (library) yield library;
  }
}

const capability = (architecture: number): string => (architecture / 10).toFixed(1);

function whyNone({ architecture, driver }: CudaTarget, found: readonly Library[]): string {
  const { BROADHEAD_NVRTC } = process.env;
  // NVRTC 13 has dropped compute capability 7.0, and its code needs a driver for CUDA 13.
  const remedy =
    `Run \`pip install nvidia-cuda-nvrtc${architecture < 75 || driver < 13 ? "-cu12" : ""}\`, ` +
    "or set BROADHEAD_NVRTC to the library's path.";
  if (found.length === 0) {
    const where = BROADHEAD_NVRTC
      ? `at ${BROADHEAD_NVRTC}`
      : "on the library path, under CUDA_HOME or CONDA_PREFIX, or among Python's packages";
    return `NVRTC, which compiles CUDA kernels, was not found ${where}. ${remedy}`;
  }
  const versions = [...new Set(found.map(({ version }) => version))].join(" and ");
  return (
    `NVRTC ${versions} cannot compile for a GPU of compute capability ${capability(architecture)} ` +
    `whose driver is for CUDA ${driver}. ${remedy}`
  );
}

/** The first NVRTC that knows the GPU. Failing that, one that writes PTX for an older GPU, which the driver translates. */
function choose(target: CudaTarget): { library: Library; code: string } {
  const { architecture, driver } = target;
  if (architecture < OLDEST_ARCHITECTURE || driver < 12) {
    throw new BroadheadError(
      "device",
      `Broadhead needs compute capability ${capability(OLDEST_ARCHITECTURE)} or later, and a driver for CUDA 12 or later. ` +
        `This GPU has ${capability(architecture)}, and its driver is for CUDA ${driver}.`,
    );
  }
  const found: Library[] = [];
  let ptx: { library: Library; code: string } | undefined;
  for (const library of libraries()) {
    found.push(library);
    if (Number.parseInt(library.version, 10) > driver) continue;
    const nearest = library.architectures.findLast((known) => known <= architecture);
    if (nearest === architecture) return { library, code: `sm_${architecture}` };
    if (nearest) ptx ??= { library, code: `compute_${nearest}` };
  }
  if (ptx) return ptx;
  throw new BroadheadError("device", whyNone(target, found));
}

/** This needs no GPU. */
export function nvrtcCompiler(target: CudaTarget): Omit<Compiler, "load"> {
  const { library, code } = choose(target);
  const flags = ["-default-device", "--fmad=false", "-std=c++14", "-w", `-arch=${code}`];
  return {
    recipe: { kind: "nvrtc", target },
    identity: `NVRTC ${library.version} ${flags.join(" ")}`,
    compile: (sources, paths) =>
      native.compile(sources, flags, library.handle, code.startsWith("compute")).map((result, i) => {
        if (typeof result === "string") return result;
        writeFileSync(paths[i], result);
        return undefined;
      }),
  };
}
