// Importing this, or giving it to Node's --import, makes the process compile its CPU kernels without optimisation,
// which takes a fraction of the time. It is for tests that compile many kernels and run each on few rows.

import { cpuDevice } from "#src/device/cpu.js";
import { hostCompiler } from "#src/device/host-compiler.js";

cpuDevice().compiler = hostCompiler(["-O0"]);
