// The engine of a plain Python process, which starts it with a socket's descriptor as its argument.

import { Socket } from "node:net";
import { interruptFlag } from "../device/interrupt.js";
import { messageOf } from "../errors.js";
import { linkFiles } from "./files.js";
import { servePython } from "./guest.js";
import { nativePython } from "./interrupt.js";
import { wrapEngineCalls } from "./operations.js";

linkFiles(async () => (await import("./index.js")).python());
nativePython.raiseOnSignal(interruptFlag);
wrapEngineCalls((work) => {
  Atomics.store(interruptFlag, 0, 0);
  return work();
});

try {
  const socket = new Socket({ fd: Number(process.argv[2]) });
  servePython(socket);
  // Nothing is freed first: Python and its forked children may still be reading results.
  socket.once("close", () => process.exit());
} catch (error) {
  console.error(messageOf(error));
  process.exit(1);
}
