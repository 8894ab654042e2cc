import type { Datum } from "../../arrow/data.js";
import { compileInBackground } from "../../device/background.js";
import { buffersIn, scoped } from "../../device/buffer.js";
import { CompileDeferred, compileNow, deferCompiles, KernelRefused, takeDeferred } from "../../device/compile.js";
import { cpuDevice } from "../../device/cpu.js";
import { onDevice } from "../../device/current.js";
import { throwIfInterrupted } from "../../device/interrupt.js";
import { Listener } from "../../device/listener.js";
import { evictColdHalf } from "../../device/residents.js";
import { fallsBack, warnOfRefusal } from "../../device/select.js";
import { tierSetting } from "../../device/tiers.js";
import { kindOf } from "../../errors.js";
import { type Cost, type Route, route } from "./router.js";

/** Told of each operation that starts. */
export const operations: Listener<[name: string, route: Route]> = new Listener();

function attempt<T>(name: string, chosen: Route, work: () => T): T {
  throwIfInterrupted();
  operations.tell?.(name, chosen);
  return onDevice(chosen.device, () => scoped(work));
}

/**
 * Runs `work` on the device that suits its inputs, and frees every buffer that it made but does not return. If a GPU
 * fails, is full or would have to compile, `work` runs again.
 */
export function operation<T>(cost: Cost, inputs: readonly Datum[], work: () => T): T {
  const { name } = cost;
  for (;;) {
    const chosen = route(cost, inputs);
    try {
      if (!chosen.isOptional || tierSetting() !== "auto") return attempt(name, chosen, work);
      return deferCompiles(() => attempt(name, chosen, work));
    } catch (error) {
      const onCpu = (reason: string): T => attempt(name, { device: cpuDevice(), reason }, work);
      if (error instanceof CompileDeferred && chosen.isOptional) {
        for (const module of takeDeferred(chosen.device)) compileInBackground(chosen.device, module);
        return compileNow(() => onCpu(`${chosen.device.name} is compiling its kernels in the background`));
      }
      if (error instanceof KernelRefused && chosen.isOptional) {
        warnOfRefusal(chosen.device, error);
        return onCpu(`${chosen.device.name} cannot run one of its kernels`);
      }
      if (kindOf(error) === "memory" && chosen.device.form === "gpu") {
        if (evictColdHalf(buffersIn(inputs))) continue;
        if (chosen.reason === "pinned") throw error;
        return onCpu(`too large for ${chosen.device.name}`);
      }
      if (chosen.reason === "pinned" || !fallsBack(chosen.device, error)) throw error;
    }
  }
}
