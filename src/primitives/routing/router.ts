// Picks the device for an operation. Results are the same wherever it runs.

import type { ArrayData, Datum } from "../../arrow/data.js";
import { isBytes } from "../../arrow/type.js";
import { cpuDevice } from "../../device/cpu.js";
import type { Device } from "../../device/device.js";
import { deviceSetting, gpuDevice, gpuName, isGpuStarting } from "../../device/select.js";
import { BroadheadError, checkNoMore } from "../../errors.js";
import { readyIfKnown } from "../columns/ready.js";
import { type Crossover, crossoverFor } from "./crossovers.js";
import { isBetterLeftOnHost } from "./uploads.js";

export interface Route {
  readonly device: Device;
  readonly reason: string;
  /** Whether the CPU may take the work instead, if the GPU would first have to compile. */
  readonly isOptional?: boolean;
}

let pinned: Device | undefined;

/** Runs every operation of this thread on one device, until the function that it returns is called. */
export function holdDevice(device: Device): () => void {
  const outer = pinned;
  pinned = device;
  return () => {
    pinned = outer;
  };
}

/** Runs all operations of `work` on one device. */
export function pinDevice<T>(device: Device, work: () => T): T {
  const letGo = holdDevice(device);
  try {
    return work();
  } finally {
    letGo();
  }
}

function arrayIsOnHost(data: ArrayData): boolean {
  return data.buffers.every((buffer) => buffer.isOnHost) && data.children.every(arrayIsOnHost);
}

export function isOnHost(datum: Datum): boolean {
  if ("scalar" in datum) return true;
  if ("columns" in datum) return datum.columns.every(isOnHost);
  const whole = readyIfKnown(datum);
  return whole ? arrayIsOnHost(whole) : datum.chunks.every(arrayIsOnHost);
}

function holdsBytes(datum: Datum): boolean {
  return "columns" in datum ? datum.columns.some(holdsBytes) : isBytes(datum.type);
}

/** Below this no GPU repays a launch and its wait, so the table need not be read. */
export const FEWEST_GPU_ROWS = 4096;

const FEW_ROWS = `fewer than ${FEWEST_GPU_ROWS} rows`;

/** An operation or a function, and one of similar cost in case the table of crossovers has none by its name. */
export interface Cost {
  readonly name: string;
  readonly like?: string;
  /** The functions that it calls. It goes to the GPU as soon as one of them would. */
  readonly calls?: () => readonly Cost[];
  /** The same for all the steps of one query. */
  readonly query?: object;
  /** The size of the tables in memory that the query reads. */
  readonly tableBytes?: () => number;
}

/** The crossovers of the functions that take many float64 operations for each row. */
const ELEMENTARY = ["ln", "sin"];

const onCpu = (reason: string): Route => ({ device: cpuDevice(), reason });

/** A query's tables may fill this share of a GPU's own memory. Working on them takes the rest. */
const MOST_OF_GPU = 1 / 3;

export const isTooLargeFor = (device: Device, bytes: () => number): boolean =>
  !device.unified && bytes() > device.capacity * MOST_OF_GPU;

function onGpu(reason: string, { tableBytes }: Cost): Route {
  const device = gpuDevice();
  if (!device) return onCpu("no GPU");
  // They would have to be uploaded for every query.
  if (tableBytes && isTooLargeFor(device, tableBytes))
    return onCpu(`the query's tables are too large for ${device.name}`);
  return { device, reason, isOptional: true };
}

/** Goes by the operation, the kind of data, its rows, where it is, and whether it has been used before. */
export function route(cost: Cost, inputs: readonly Datum[]): Route {
  if (pinned) return { device: pinned, reason: "pinned" };
  if (deviceSetting() !== "auto") return { device: gpuDevice() ?? cpuDevice(), reason: "set by BROADHEAD_DEVICE" };
  if (!inputs.every(isOnHost)) return onGpu("the data is only on the GPU", cost);
  const rows = inputs.reduce((most, input) => Math.max(most, "length" in input ? input.length : 1), 0);
  if (rows < FEWEST_GPU_ROWS) return onCpu(FEW_ROWS);

  const bytes = inputs.some(holdsBytes);
  const own = crossoverFor(cost.name, cost.like, bytes);
  const all = (): Crossover[] => [
    own,
    ...(cost.calls?.() ?? []).map(({ name, like }) => crossoverFor(name, like, bytes)),
  ];
  const lowest = rows >= own.rows ? own : all().reduce((least, each) => (each.rows < least.rows ? each : least));
  if (rows < lowest.rows) return onCpu(lowest.below);
  // Software float64 can lose more on one function than the GPU gains on the rest of the query.
  const slow = gpuName() === "metal" && all().find((each) => ELEMENTARY.includes(each.key) && rows < each.rows);
  if (slow) return onCpu(slow.below);
  if (isGpuStarting()) return onCpu("the GPU is still starting");
  const chosen = onGpu(lowest.reached, cost);
  const stays = !chosen.device.unified && isBetterLeftOnHost(inputs, cost.query ?? {}, all);
  return stays ? onCpu("the upload would take longer, and the data has not been used before") : chosen;
}

/**
 * Runs all that `work` computes before it returns on one device. A table is computed when it is read, so read it inside.
 */
export function withDevice<T>(name: "cpu" | "gpu" | "cuda" | "metal", work: () => T): T;
export function withDevice<T>(name: string, work: () => T, ...more: unknown[]): T {
  checkNoMore("withDevice", more);
  const device = name === "cpu" ? cpuDevice() : gpuDevice();
  if (device && (name === "gpu" || name === device.name)) return pinDevice(device, work);
  const found = gpuDevice() ? `"cpu" and "${gpuDevice()?.name}"` : 'only "cpu"';
  throw new BroadheadError("device", `There is no device ${JSON.stringify(name)}: this process has ${found}.`);
}
