// The trial of a GPU: whole queries must give the CPU's answers there. It runs in another process (src/cli/trial.ts), so no
// query waits for its kernels to compile, and a crash in the GPU's compiler or driver ends only that process.

import { spawn, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { BroadheadError } from "../errors.js";
import { packageRoot } from "./addon.js";
import { withdrawFiles } from "./compile.js";
import type { Device } from "./device.js";
import { verdictPath } from "./self-check.js";

export interface TrialVerdict {
  /** What went wrong, by the name of the query. */
  readonly faults: Readonly<Record<string, string>>;
  /** The shader files that only the failed queries used. It is null if some query's fault cannot be placed so. */
  readonly files: readonly string[] | null;
}

const TRIAL = join(packageRoot, "dist/src/cli/trial.js");
const LONGEST_TRIAL_MS = 300_000;

let state: "running" | "over" | undefined;

export const trialPath = (device: Device): string => `${verdictPath(device)}-queries`;

/** Whether the verdict is still to come. The first call starts the trial, which goes on if this process ends. */
export function isOnTrial(device: Device): boolean {
  if (state === "over" || existsSync(trialPath(device))) return false;
  if (!state) {
    const end = (): void => {
      state = "over";
    };
    spawn(process.execPath, [TRIAL], { stdio: "ignore" }).on("exit", end).on("error", end).unref();
    state = "running";
  }
  return true;
}

/** Runs the trial now, and keeps its verdict. Throws if its process fails. */
export function runTrial(): TrialVerdict {
  const { status, signal, stdout, stderr } = spawnSync(process.execPath, [TRIAL], {
    encoding: "utf8",
    timeout: LONGEST_TRIAL_MS,
  });
  if (status === 0) return JSON.parse(stdout);
  throw new BroadheadError("device", `its trial of queries ended with ${signal ?? `status ${status}`}. ${stderr}`);
}

export const describeFaults = ({ faults }: TrialVerdict): string =>
  Object.entries(faults)
    .map(([query, fault]) => `${query}: ${fault}`)
    .join("\n");

/** Takes from the GPU what it got wrong, or throws if that is everything. It waits for a trial if none has been made. */
export function applyTrial(device: Device): void {
  const path = trialPath(device);
  const isKept = existsSync(path);
  if (!isKept && state === "over") throw new BroadheadError("device", "its trial of queries ended without a verdict");
  const verdict: TrialVerdict = isKept ? JSON.parse(readFileSync(path, "utf8")) : runTrial();
  const reason = `it failed its trial in ${describeFaults(verdict)}`;
  if (!verdict.files) throw new BroadheadError("device", reason);
  withdrawFiles(device, verdict.files, reason);
}
