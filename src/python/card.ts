// CUDA memory that crosses to and from Python.

import { addonPart } from "../device/addon.js";
import { DataBuffer } from "../device/buffer.js";
import { type GpuHandle, GpuMemory } from "../device/cuda.js";
import type { Device } from "../device/device.js";
import type { SpanHandle } from "../device/host-memory.js";
import { gpuDevice } from "../device/select.js";
import { BroadheadError } from "../errors.js";

const native = addonPart<{
  borrow(owner: SpanHandle, address: number, size: number): GpuHandle | undefined;
  offer(memory: GpuHandle): { handle: Buffer; offset: number };
  share(memory: GpuHandle, size: number): GpuHandle;
  stream(): number;
}>("pythonCard");

export function card(): Device {
  const device = gpuDevice();
  if (device?.name === "cuda") return device;
  throw new BroadheadError(
    "unsupported",
    "This data is on a CUDA device, which the engine is not using. Copy it to the host, or see BROADHEAD_DEVICE.",
  );
}

export function borrowFromCard(owner: SpanHandle, address: number, size: number): DataBuffer | undefined {
  const device = card();
  const handle = native.borrow(owner, address, size);
  return handle && DataBuffer.onDevice(device, new GpuMemory(handle, size));
}

/** A share of its own keeps the memory even if its buffer is evicted from the card. */
export function shareOf(memory: GpuMemory, size: number = memory.size): GpuMemory {
  return new GpuMemory(native.share(memory.handle, size), size);
}

/** For another process: an IPC handle in hexadecimal, and an offset. */
export function placeOnCard(memory: GpuMemory): [string, number] {
  const { handle, offset } = native.offer(memory.handle);
  return [handle.toString("hex"), offset];
}

/** The address of the stream that orders all the engine's work on the card. */
export const cardStream = (): number => native.stream();
