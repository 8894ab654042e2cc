// Which devices this process uses, and what happens when a GPU lets it down.

import { BroadheadError, kindOf, messageOf } from "../errors.js";
import { isCudaStarting, openCuda } from "./cuda.js";
import type { Device } from "./device.js";
import { openMetal } from "./metal.js";
import { verdictOn } from "./self-check.js";
import { applyTrial, isOnTrial } from "./trial.js";

const SETTINGS = ["auto", "cpu", "cuda", "metal"] as const;

export type DeviceSetting = (typeof SETTINGS)[number];

/**
 * Each throws when its GPU cannot start. An error that has a kind means that the machine has the GPU, or should have.
 * Tests put failing ones here.
 */
export const gpuOpeners: Record<"cuda" | "metal", () => Device> = { cuda: openCuda, metal: openMetal };

let setting: DeviceSetting | undefined;
/** Null once it is known that there is none. */
let opened: Device | null | undefined;
/** It still holds the columns that it made, but gets no more work. */
let abandoned = false;
/** The GPU, if it has been started but not yet checked. */
let started: Device | undefined;
let hasWarnedOfRefusal = false;

/** BROADHEAD_DEVICE. */
export function deviceSetting(): DeviceSetting {
  if (setting) return setting;
  const asked = process.env.BROADHEAD_DEVICE || "auto";
  setting = SETTINGS.find((known) => known === asked);
  if (setting) return setting;
  throw new BroadheadError("invalid", `BROADHEAD_DEVICE is "${asked}", but must be one of ${SETTINGS.join(", ")}.`);
}

/** The GPU that the setting names, or else this system's usual one. */
export function gpuName(): "cuda" | "metal" {
  const asked = deviceSetting();
  if (asked === "cuda" || asked === "metal") return asked;
  return process.platform === "darwin" ? "metal" : "cuda";
}

/** A compiler's complaint can run to pages. */
function warnOfCpu(name: string, what: string, error: unknown): void {
  const cause = messageOf(error).trim().split("\n").slice(0, 4).join("\n");
  process.emitWarning(`Broadhead is using the CPU, because ${name} ${what}: ${cause}`, {
    detail: "The results are the same. Run `broadhead doctor` for a report, or set BROADHEAD_DEVICE=cpu.",
  });
}

function open(): Device | null {
  const asked = deviceSetting();
  if (asked === "cpu") return null;
  const name = gpuName();
  let device: Device | undefined;
  try {
    device = started ?? gpuOpeners[name]();
    const fault = verdictOn(device);
    if (fault) throw new BroadheadError("device", fault);
    if (device.needsTrial) applyTrial(device);
    return device;
  } catch (error) {
    if (kindOf(error) === "interrupted") throw error;
    if (asked !== "auto") {
      throw new BroadheadError("device", `BROADHEAD_DEVICE asks for ${name}, which cannot start: ${messageOf(error)}`);
    }
    // A machine without a GPU needs no warning.
    if (device || kindOf(error)) warnOfCpu(name, "cannot start", error);
    return null;
  }
}

/** The GPU that the setting allows, opened and checked on first use. */
export function gpuDevice(): Device | undefined {
  if (opened === undefined) opened = open();
  return abandoned ? undefined : (opened ?? undefined);
}

/** Whether `gpuDevice` would keep its caller waiting. The first call starts the GPU, or its trial, in the background. */
export function isGpuStarting(): boolean {
  if (opened !== undefined) return false;
  const opener = gpuOpeners[gpuName()];
  if (opener === openCuda) return isCudaStarting();
  try {
    started ??= opener();
  } catch {
    // `gpuDevice` meets the same error, and reports it.
    return false;
  }
  return started.needsTrial === true && isOnTrial(started);
}

/** The GPU, only if something has already opened it. */
export function gpuInUse(): Device | undefined {
  return opened ?? undefined;
}

/**
 * Whether work that threw `error` on `device` should run again on the CPU. It should when the GPU itself failed and the
 * user did not ask for it by name. The GPU is then given up, with one warning.
 */
export function fallsBack(device: Device, error: unknown): boolean {
  if (device !== opened || deviceSetting() !== "auto" || kindOf(error) !== "device") return false;
  if (!abandoned) warnOfCpu(device.name, "failed", error);
  abandoned = true;
  return true;
}

/** Says, once, that operations which need a kernel that the GPU cannot run go to the CPU. */
export function warnOfRefusal(device: Device, error: unknown): void {
  if (!hasWarnedOfRefusal) warnOfCpu(device.name, "cannot run some operations, though it keeps the others", error);
  hasWarnedOfRefusal = true;
}
