// What ran to make a result, for `explain()`.

import type { Device } from "../device/device.js";
import { launches } from "../device/shader.js";
import { operations } from "../primitives/routing/operation.js";
import type { Route } from "../primitives/routing/router.js";

interface Step {
  readonly name: string;
  readonly route: Route;
  readonly kernels: [device: Device, shader: string, entry: string][];
}

export type Trace = readonly Step[];

export function traced<T>(work: () => T): [T, Trace] {
  const steps: Step[] = [];
  const result = operations.during(
    (name, route) => steps.push({ name, route, kernels: [] }),
    () => launches.during((...launch) => steps.at(-1)?.kernels.push(launch), work),
  );
  return [result, steps];
}

export function describeTrace(trace: Trace): string {
  const lines = trace.flatMap(({ name, route, kernels }) => [
    `${name}: ${kernels.length === 0 ? "no kernel" : `on ${route.device.name} (${route.reason})`}`,
    ...kernels.map(
      ([device, shader, entry]) => `  ${shader}: ${entry}${device === route.device ? "" : ` on ${device.name}`}`,
    ),
  ]);
  return lines.join("\n") || "Stored data: nothing ran.";
}
