// Given to Node's --import, in a process and in its trial, this puts the emulator in the place of a Mac's GPU. That skips
// the kernels whose names start with BROKEN.

import { gpuOpeners } from "#src/device/select.js";
import { testDevice } from "../support/devices.js";

const { BROKEN = "nothing" } = process.env;

gpuOpeners.cuda = gpuOpeners.metal = () => {
  const emulator = testDevice("emulator");
  return {
    ...emulator,
    name: "metal",
    description: `a GPU that skips ${BROKEN}`,
    needsTrial: true,
    launch(kernel, ...rest) {
      if (BROKEN === "crash" && !kernel.symbol.startsWith("check_")) process.kill(process.pid, "SIGKILL");
      if (!kernel.symbol.startsWith(BROKEN)) emulator.launch(kernel, ...rest);
    },
  };
};
