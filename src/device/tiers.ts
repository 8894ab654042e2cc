// The choice between generic kernels, which are compiled at set-up, and fused ones, which are compiled in the background
// for work that is large or repeats. Both give the same bits, so the choice is made anew for every launch.

import { performance } from "node:perf_hooks";
import { BroadheadError } from "../errors.js";
import { compileInBackground, whenIdle } from "./background.js";
import { isCompiled } from "./compile.js";
import type { Device } from "./device.js";
import type { Key } from "./key.js";
import type { Module } from "./module.js";
import type { Shader, Tier } from "./shader.js";

const SETTINGS = ["auto", "generic", "fused"] as const;

export type TierSetting = (typeof SETTINGS)[number];

let setting: TierSetting | undefined;

/** BROADHEAD_KERNELS, unless `pinTier` overrides it. */
export function tierSetting(): TierSetting {
  if (setting) return setting;
  const asked = process.env.BROADHEAD_KERNELS || "auto";
  setting = SETTINGS.find((known) => known === asked);
  if (setting) return setting;
  throw new BroadheadError("invalid", `BROADHEAD_KERNELS is "${asked}", but must be one of ${SETTINGS.join(", ")}.`);
}

/** Runs all that `work` launches before it returns under this setting. */
export function pinTier<T>(pinned: TierSetting, work: () => T): T {
  const outer = setting;
  setting = pinned;
  try {
    return work();
  } finally {
    setting = outer;
  }
}

let hasFixedShape = false;

/**
 * Runs work whose programs are the engine's own, over stored columns, and so depend only on physical types. Each is then a
 * generic kernel as it stands, and takes one launch where its steps would take several.
 */
export function withFixedShape<T>(work: () => T): T {
  const outer = hasFixedShape;
  hasFixedShape = true;
  try {
    return work();
  } finally {
    hasFixedShape = outer;
  }
}

/** The tier of a kernel that runs a whole program. */
export const tierOfWhole = (): Tier => (hasFixedShape ? "generic" : "fused");

/** How much a fused kernel has been wanted. Work is counted in rows times steps. */
interface Demand {
  launches: number;
  work: number;
  /** Whether the compile cache has been found to lack it. */
  isAbsent: boolean;
  /** Whether it has been asked for in an idle moment. */
  isRequested: boolean;
  /** When to look in the compile cache again for a kernel that has been requested. */
  nextLook: number;
}

/** Writing a kernel's source, to look for it in the compile cache, takes about as long as this much work. */
const WORTH_A_LOOK = 2 ** 23;
/** With this much, generic kernels have taken some milliseconds more than a fused one would have. */
const WORTH_COMPILING = 2 ** 25;
/** Work that has come this often will probably come again, however small it is. */
const REPEATS = 4;
/** Until small work has come this often, its kernel is asked for only when the thread is idle, so no query pays for that. */
const MANY_REPEATS = 64;
/** A compiler slows the queries beside it, so only a kernel with this much work or this many launches may start one then. */
const PRESSING_WORK = 2 ** 30;
const PRESSING_REPEATS = 1024;
const MS_BETWEEN_LOOKS = 50;

const demands = new WeakMap<Device, Map<Key, Demand>>();

function demandFor({ device, key }: Shader): Demand {
  const ofDevice = demands.get(device) ?? new Map<Key, Demand>();
  const demand = ofDevice.get(key) ?? { launches: 0, work: 0, isAbsent: false, isRequested: false, nextLook: 0 };
  demands.set(device, ofDevice.set(key, demand));
  return demand;
}

function requestWhenIdle(device: Device, makeModule: () => Module, demand: Demand): void {
  whenIdle(() => {
    demand.isRequested = true;
    if (!isCompiled(device, makeModule())) compileInBackground(device, makeModule());
  });
}

/** Whether to run this fused shader now. It never waits for a compiler, unless the setting pins fused kernels. */
export function takesFused(shader: Shader, work: number): boolean {
  const asked = tierSetting();
  if (asked !== "auto") return asked === "fused";
  if (shader.isLoaded) return true;
  const demand = demandFor(shader);
  demand.launches++;
  demand.work += work;
  if (demand.launches === REPEATS) requestWhenIdle(shader.device, shader.moduleMaker(), demand);
  const isWanted = demand.isRequested || demand.launches >= MANY_REPEATS || demand.work >= WORTH_COMPILING;
  if (!isWanted && (demand.isAbsent || demand.work < WORTH_A_LOOK)) return false;
  const now = performance.now();
  if (now < demand.nextLook) return false;
  if (isCompiled(shader.device, shader.module)) return true;
  demand.isAbsent = true;
  if (isWanted) {
    const isPressing = demand.work >= PRESSING_WORK || demand.launches >= PRESSING_REPEATS;
    compileInBackground(shader.device, shader.module, isPressing);
    demand.nextLook = now + MS_BETWEEN_LOOKS;
  }
  return false;
}
