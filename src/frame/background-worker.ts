// The thread behind background.ts.

import { parentPort } from "node:worker_threads";
import { scoped } from "../device/buffer.js";
import { takeCounts } from "../device/counters.js";
import { cpuDevice } from "../device/cpu.js";
import { kindOf } from "../errors.js";
import { forgetConcatenated, rememberConcatenated } from "../primitives/columns/ready.js";
import { pinDevice } from "../primitives/routing/router.js";
import { type Job, joinedOf, type Reply } from "./background.js";
import { commonObjects, type Parcel, pack, unpack } from "./portable.js";
import { outcomeOf } from "./relation.js";
// The verbs register their portable parts.
import "./table.js";

function answer(parcel: Parcel): Parcel | undefined {
  const [{ recipe, schema, inputs, joined }, received] = unpack<Job>(parcel, commonObjects());
  for (const [data, whole] of joined) rememberConcatenated(data, whole);
  try {
    const outcome = pinDevice(cpuDevice(), () => outcomeOf(recipe, schema, inputs));
    return pack({ outcome, joined: joinedOf(inputs) }, [...commonObjects(), ...received], false)?.[0];
  } finally {
    for (const { columns } of inputs) columns.forEach(forgetConcatenated);
  }
}

parentPort?.on("message", (given: Parcel) => {
  let reply: Omit<Reply, "counts"> = {};
  try {
    // This thread's shares all end here: the parcel has its own.
    scoped(() => {
      reply = { parcel: answer(given) };
    });
  } catch (error) {
    reply = { failure: { kind: kindOf(error), error: error as Error } };
  }
  parentPort?.postMessage({ ...reply, counts: takeCounts() });
});
