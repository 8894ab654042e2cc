import { addonPart } from "../device/addon.js";

/** native/python/python.cc. */
export const nativePython = addonPart<{
  /** The address of a C function for the embedded interpreter to call before it finalises. */
  readonly stopReleases: number;
  embed(libpython: string, argv: readonly string[]): void;
  join(milliseconds: number): boolean;
  skipDestructors(status: number): void;
  interrupt(pid?: number): void;
  setBusy(pid: number): void;
  raiseOnSignal(flag: Int32Array): void;
}>("python");

/** Raises KeyboardInterrupt in the main thread's Python session, if it is running code. Any thread may call it. */
export function interruptPython(): void {
  nativePython.interrupt();
}
