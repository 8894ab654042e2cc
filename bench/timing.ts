// Times Broadhead from TypeScript's side, with all device work inside the clock.

import { Column, stats, Table } from "broadhead";
import { BlockPass } from "#src/device/block-pass.js";
import type { Device } from "#src/device/device.js";
import { gpuInUse } from "#src/device/select.js";
import { Shader } from "#src/device/shader.js";
import { columnData } from "#src/frame/column.js";
import { tableData } from "#src/frame/table.js";
import { pinDevice } from "#src/primitives/routing/router.js";
import type { Query } from "./cases.js";
import { median } from "./format.js";
import type { KernelTime, Measurement } from "./results.js";

const SLOW_MS = 1000;
const COPY_BYTES = 400e6;

interface Outcome {
  readonly result: unknown;
  readonly ms: number;
}

interface Steps {
  /** Gives new handles on the host's data. */
  load(): Promise<Table[]>;
  /** Has V8 optimise the case, for the devices with these names. */
  warm(ranOn: string[]): Promise<void>;
  /** How the result differs from the peers', or "" if it does not. */
  check(result: unknown): Promise<string>;
}

/** The median of as many runs as fit in `seconds`, and of three at least unless they are slow. */
function medianOf(run: () => number, seconds: number): number {
  const times = [run()];
  let total = times[0];
  while ((times.length < 20000 && total < seconds * 1000) || (times.length < 3 && times[0] < SLOW_MS)) {
    times.push(run());
    total += times[times.length - 1];
  }
  return median(times);
}

function dispose(result: unknown): void {
  if (result instanceof Table || result instanceof Column) result.dispose();
}

/** Builds the query anew, runs it to its end, and returns the result and the milliseconds. No device means `auto`. */
export function runOnce(query: Query, tables: Table[], device: Device | undefined): Outcome {
  const work = (): Outcome => {
    const start = performance.now();
    const result = query(...tables);
    if (result instanceof Table) tableData(result);
    if (result instanceof Column) columnData(result);
    gpuInUse()?.wait();
    return { result, ms: performance.now() - start };
  };
  return device ? pinDevice(device, work) : work();
}

function timeOnce(query: Query, tables: Table[], device: Device | undefined): number {
  const { result, ms } = runOnce(query, tables, device);
  dispose(result);
  return ms;
}

/** V8 optimises a function after some hundreds of calls, and undoes that when another case takes a new path. */
export function warmUp(query: Query, tables: Table[], device: Device | undefined, seconds: number): void {
  const end = performance.now() + seconds * 1000;
  while (performance.now() < end) timeOnce(query, tables, device);
}

/**
 * A run of its own that stops at each launch. It gives each kernel's milliseconds, with its launch and a wait, and the
 * most memory held beyond the inputs and the result.
 */
function inspect(
  query: Query,
  tables: Table[],
  device: Device | undefined,
): Pick<Measurement, "kernels" | "scratchBytes"> {
  const [{ run }, runPass] = [Shader.prototype, BlockPass.prototype.run];
  const kernels: KernelTime[] = [];
  let peak = 0;
  const timed = (name: string, on: Device, work: () => void): void => {
    peak = Math.max(peak, stats().liveBytes);
    on.wait();
    const start = performance.now();
    work();
    on.wait();
    kernels.push({ name, ms: Number((performance.now() - start).toPrecision(3)) });
  };
  Shader.prototype.run = function (this: Shader, entry, ...rest) {
    timed(`${this.name}: ${entry}`, this.device, () => run.call(this, entry, ...rest));
  };
  BlockPass.prototype.run = function (this: BlockPass) {
    timed("a pass of generic kernels", this.device, () => runPass.call(this));
  };
  try {
    const { result } = runOnce(query, tables, device);
    const kept = stats().liveBytes;
    dispose(result);
    return { kernels, scratchBytes: Math.max(0, peak - kept) };
  } finally {
    Shader.prototype.run = run;
    BlockPass.prototype.run = runPass;
  }
}

/**
 * The first set of handles compiles the kernels and gives the result to check. The second gives the first-touch time, and
 * then, after `warm`, the time on resident columns.
 */
export async function measure(
  query: Query,
  { load, warm, check }: Steps,
  device: Device | undefined,
  seconds: number,
): Promise<Measurement & { difference: string }> {
  let tables = await load();
  const { result } = runOnce(query, tables, device);
  const difference = await check(result);
  for (const handle of [result, ...tables]) dispose(handle);
  tables = await load();
  const untouched = stats();
  const firstMs = timeOnce(query, tables, device);
  const before = stats();
  const { kernels, scratchBytes } = inspect(query, tables, device);
  const after = stats();
  const ranOn = Object.keys(after.launchesByDevice).filter(
    (name) => after.launchesByDevice[name] !== before.launchesByDevice[name],
  );
  await warm(ranOn);
  const warmed = stats();
  const ms = medianOf(() => timeOnce(query, tables, device), seconds);
  const bytesUploadedAgain = stats().bytesUploaded - warmed.bytesUploaded + after.bytesUploaded - before.bytesUploaded;
  for (const table of tables) table.dispose();
  return {
    ms,
    firstMs,
    scratchBytes,
    bytesUploaded: before.bytesUploaded - untouched.bytesUploaded,
    bytesUploadedAgain,
    kernels,
    ranOn,
    difference,
  };
}

/** GB/s of a copy within the device's memory, counting the bytes read and those written. */
export function copyBandwidth(device: Device): number {
  const [from, to] = [device.allocate(COPY_BYTES), device.allocate(COPY_BYTES)];
  device.fill(from, 1);
  // Several copies to a wait, so that the round trip does not lower the bar.
  const copies = 10;
  const run = (): number => {
    device.wait();
    const start = performance.now();
    for (let i = 0; i < copies; i++) device.copy(to, 0, from, 0, COPY_BYTES);
    device.wait();
    return (performance.now() - start) / copies;
  };
  run();
  const ms = medianOf(run, 0.01);
  from.free();
  to.free();
  return (2 * COPY_BYTES) / ms / 1e6;
}
