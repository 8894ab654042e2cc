// An interrupt, as the cells' thread meets it.

import { interruptBackground, interruptFlag } from "../src/kernel-api.js";
import { checkOperand } from "./cells/operators.js";
import { callSites, isEngineFile, isKernelFile } from "./cells/stack.js";
import { knownOrigin, type Origin } from "./origin.js";
import { engineUrl } from "./paths.js";
import { CALM, INTERRUPTING, type Occupant, TERMINATING } from "./wire/protocol.js";

export class Interrupted extends Error {
  override readonly name: string = "Interrupted";

  constructor() {
    super("The cell was stopped. Variables are kept.");
  }
}

export const isInterrupting = (): boolean => Atomics.load(interruptFlag, 0) !== CALM;

export function checkInterrupt(): void {
  if (isInterrupting() || knownOrigin()?.interrupted) throw new Interrupted();
}

/** What rewritten cells call, and what the sockets' thread asks. */
const checks = {
  check: checkInterrupt,
  resume<T>(value: T): T {
    checkInterrupt();
    return value;
  },
  occupant(): Occupant {
    const files = callSites(checks.occupant)
      .map((site) => site.getFileName() ?? "")
      .filter((file) => file && !file.startsWith("node:"));
    const engineParts = files.filter(isEngineFile).map((file) => file.slice(engineUrl.length));
    if (engineParts.some((part) => !/^(arrow|table)\//.test(part))) return "operation";
    return engineParts.length > 0 || isKernelFile(files[0] ?? "") ? "broadhead" : "user";
  },
};

export function installChecks(): void {
  Object.defineProperty(globalThis, "__broadhead", { value: Object.freeze({ ...checks, operand: checkOperand }) });
  // A constant global of its own, which V8 folds into the loop: as a member, it made an empty loop four times slower.
  Object.defineProperty(globalThis, "__broadheadFlag", { value: interruptFlag });
}

const listeners = new Set<() => void>();

/** Settles as `work` does, unless an interrupt comes first: `work` is then abandoned. */
export function interruptible<T>(origin: Origin, work: () => T | Promise<T>): Promise<T> {
  let listener: () => void;
  return new Promise<T>((resolve, reject) => {
    let stop: Interrupted | undefined;
    listener = () => {
      origin.stop();
      reject(stop ?? new Interrupted());
    };
    listeners.add(listener);
    // A termination unwinds the whole stack and drops waiting microtasks, so the work starts on a stack of its own, and
    // only the interrupt's notice may settle the promise while the flag is up.
    queueMicrotask(async () => {
      try {
        const value = await origin.run(work);
        if (!isInterrupting()) resolve(value);
      } catch (error) {
        if (!isInterrupting()) reject(error);
        else if (error instanceof Interrupted) stop = error;
      }
    });
  }).finally(() => listeners.delete(listener));
}

/**
 * Answers the sockets' thread's notice: the main thread is free again, so the flag has done its work. Returns false if
 * this interrupt has been answered before.
 */
export function acknowledgeInterrupt(): boolean {
  // If a termination is on its way, it strikes here, where it does no harm, and a second notice follows.
  while (Atomics.load(interruptFlag, 0) === TERMINATING);
  if (Atomics.compareExchange(interruptFlag, 0, INTERRUPTING, CALM) !== INTERRUPTING) return false;
  for (const listener of listeners) listener();
  interruptBackground();
  return true;
}
