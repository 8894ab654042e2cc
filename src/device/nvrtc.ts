// Finding and calling NVIDIA's run-time compiler.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { BroadheadError } from "../errors.js";
import { addonPart } from "./addon.js";
import type { Compiler } from "./device.js";

const native = addonPart<{
  open(path: string): string | undefined;
  compile(sources: readonly string[], flags: readonly string[]): (Uint8Array | string)[];
}>("nvrtc");

const NAMES = ["libnvrtc.so.13", "libnvrtc.so.12"];

function openLibrary(): string {
  const { BROADHEAD_NVRTC, CUDA_HOME = "/usr/local/cuda", CONDA_PREFIX } = process.env;
  const folders = ["", join(CUDA_HOME, "lib64"), ...(CONDA_PREFIX ? [join(CONDA_PREFIX, "lib")] : [])];
  const paths = BROADHEAD_NVRTC
    ? [BROADHEAD_NVRTC]
    : folders.flatMap((folder) => NAMES.map((name) => join(folder, name)));
  for (const path of paths) {
    const version = native.open(path);
    if (version) return version;
  }
  throw new BroadheadError(
    "device",
    `NVRTC, which compiles CUDA kernels, was not found as ${paths.join(" or ")}. ` +
      "Install the CUDA toolkit or conda-forge's cuda-nvrtc, or set BROADHEAD_NVRTC to the library's path.",
  );
}

/** `architecture` is the GPU's compute capability times ten. This needs no GPU. */
export function nvrtcCompiler(architecture: number): Omit<Compiler, "load"> {
  const flags = ["-default-device", "--fmad=false", "-std=c++14", "-w", `-arch=sm_${architecture}`];
  return {
    recipe: { kind: "nvrtc", architecture },
    identity: `NVRTC ${openLibrary()} ${flags.join(" ")}`,
    compile: (sources, paths) =>
      native.compile(sources, flags).map((result, i) => {
        if (typeof result === "string") return result;
        writeFileSync(paths[i], result);
        return undefined;
      }),
  };
}
