// Reduces a large column twice with a mock GPU that fails in the way that its argument names, and prints what happened.
// With WARM set, it runs `broadhead warm` first.

import { fromValues } from "#src/arrow/build.js";
import { oneChunk } from "#src/arrow/data.js";
import { toValues } from "#src/arrow/values.js";
import { launchesByDevice } from "#src/device/counters.js";
import { gpuInUse, gpuOpeners } from "#src/device/select.js";
import { BroadheadError } from "#src/errors.js";
import { callFunction } from "#src/functions/index.js";
import { testDevice } from "../support/devices.js";

const [fault, description = fault] = process.argv.slice(2);
const emulator = testDevice("emulator");
const refuse = (message) => {
  throw new BroadheadError("device", message);
};
const isCheck = (kernel) => kernel.symbol.startsWith("check_");
let checks = 0;

const gpu = {
  ...emulator,
  name: "metal",
  description,
  compiler: {
    ...emulator.compiler,
    identity: `${emulator.compiler.identity} ${fault === "compile"}`,
    compile: (sources, paths) =>
      fault === "compile" && !sources[0].includes("check_items")
        ? sources.map(() => "program_source:1:1: error: no")
        : emulator.compiler.compile(sources, paths),
  },
  allocate(size) {
    if (fault === "full" && gpuInUse()) throw new BroadheadError("memory", "the GPU is full");
    return emulator.allocate(size);
  },
  launch(kernel, args, bytes, uses, groups) {
    if (isCheck(kernel)) checks++;
    if (fault === (isCheck(kernel) ? "check-crash" : "launch")) refuse("the GPU hung");
    if (fault !== "wrong" || !kernel.symbol.startsWith("check_groups"))
      emulator.launch(kernel, args, bytes, uses, groups);
  },
};

gpuOpeners.metal = gpuOpeners.cuda = () => {
  if (fault === "absent") throw new Error("no driver");
  return fault === "start" ? refuse("macOS offers this process no GPU") : gpu;
};

const warnings = [];
process.on("warning", (warning) => warnings.push(warning.message));
if (process.env.WARM) (await import("#src/cli/warm.js")).run([]);
const column = oneChunk(fromValues(new Int32Array(2 ** 20).fill(3)));
const results = ["sum", "max"].map((name) => {
  try {
    return String(toValues(callFunction(name, [column]).scalar));
  } catch (error) {
    return error.message;
  }
});
setImmediate(() => console.log(JSON.stringify({ results, warnings, checks, devices: Object.keys(launchesByDevice) })));
