// The thread behind client.ts.

import { parentPort } from "node:worker_threads";
import { giveJobsToMainThread } from "../../device/background.js";
import { scoped } from "../../device/buffer.js";
import { takeCounts } from "../../device/counters.js";
import { cpuDevice } from "../../device/cpu.js";
import { pinTier } from "../../device/tiers.js";
import { kindOf } from "../../errors.js";
import type { Plan } from "../../plan/node.js";
import { pinDevice } from "../../primitives/routing/router.js";
import { type Kept, keepCodes } from "../../primitives/rows/codes.js";
import { Arena } from "../arena.js";
import { runNow } from "../run.js";
import type { Job, Reply } from "./client.js";
import { forTransfer, received, type Transfer } from "./transfer.js";

giveJobsToMainThread();

parentPort?.on("message", ({ plan: sent, tier, progress }: Job) => {
  let reply: Omit<Reply, "counts"> = {};
  try {
    // This thread's shares all end here. The reply has shares of its own.
    using arena = new Arena();
    const [plan, codes] = arena.keep(received<[Plan, Kept[]]>(sent));
    codes.forEach(keepCodes);
    scoped(() => {
      const run = (): Transfer => runNow(plan, (rows) => forTransfer(rows, false), { progress });
      reply = { rows: pinDevice(cpuDevice(), () => pinTier(tier, run)) };
    });
  } catch (error) {
    reply = { failure: { kind: kindOf(error), error: error as Error } };
  }
  parentPort?.postMessage({ ...reply, counts: takeCounts() });
});
parentPort?.postMessage("ready");
