// What ran to make a result, for `explain()`.

import { launches } from "../device/shader.js";
import { operations } from "../primitives/routing/operation.js";

export interface Step {
  readonly name: string;
  readonly device: string;
  readonly reason: string;
  /** A line for each launch. */
  readonly kernels: string[];
}

/** A result's trace holds those of the results that it was computed from, so that a long chain copies nothing. */
export type Trace = readonly (Step | Trace)[];

export function traced<T>(work: () => T): [T, Step[]] {
  const steps: Step[] = [];
  const result = operations.during(
    (name, { device, reason }) => steps.push({ name, device: device.name, reason, kernels: [] }),
    () =>
      launches.during((device, shader, entry, tier) => {
        const step = steps.at(-1);
        step?.kernels.push(`${shader}: ${entry}${device.name === step.device ? "" : ` on ${device.name}`} (${tier})`);
      }, work),
  );
  return [result, steps];
}

export function describeTrace(trace: Trace): string {
  const lines: string[] = [];
  const seen = new Set<Step | Trace>();
  // A chain of results can be longer than the stack is deep.
  for (const stack: (Step | Trace)[] = [trace]; stack.length > 0; ) {
    const item = stack.pop() as Step | Trace;
    if (seen.has(item)) continue;
    seen.add(item);
    if (!("name" in item)) stack.push(...item.toReversed());
    else if (item.kernels.length === 0) lines.push(`${item.name}: no kernel`);
    else lines.push(`${item.name}: on ${item.device} (${item.reason})`, ...item.kernels.map((kernel) => `  ${kernel}`));
  }
  return lines.join("\n") || "Stored data: nothing ran.";
}
