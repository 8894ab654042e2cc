// Compiles kernels in another process, at the lowest priority. The results arrive in the compile cache, where the engine
// finds them even while a query keeps its event loop from turning. Nothing here keeps a process from exiting.

import { type ChildProcess, fork } from "node:child_process";
import { constants, setPriority } from "node:os";
import { BroadcastChannel, isMainThread } from "node:worker_threads";
import { keyOf } from "./compile.js";
import type { CompilerRecipe, Device } from "./device.js";
import { onDisk } from "./disk-cache.js";
import { type Module, type Unit, unitOf } from "./module.js";

export interface Job {
  /** The module's key in the compile cache. */
  readonly key: string;
  /** The cache's folder. */
  readonly folder: string;
  readonly recipe: CompilerRecipe;
  readonly prelude: string;
  readonly unit: Unit;
}

/** Starting a process takes some milliseconds of this thread, so that waits for an idle moment or a long query. */
const IDLE_MS = 200;
const LONGEST_DELAY_MS = 1000;

const requested = new Set<string>();
/** Jobs that the process has not been given yet, and when the first of them came. */
let unsent: Job[] = [];
let unsentSince = 0;
const unfinished = new Set<string>();
let compiler: ChildProcess | undefined;
let onSettled: (() => void)[] = [];

function finish(keys: Iterable<string>): void {
  for (const key of keys) unfinished.delete(key);
  if (unfinished.size > 0) return;
  compiler?.channel?.unref();
  for (const resolve of onSettled) resolve();
  onSettled = [];
}

function startCompiler(): ChildProcess {
  // It stays in this session, since Linux weighs priorities only within one.
  const child = fork(new URL("./background-compiler.js", import.meta.url), { execArgv: [], stdio: "ignore" });
  // An interrupt from a terminal or from Jupyter ends it too. What it had left to do may be asked for again.
  const onEnd = (): void => {
    if (compiler !== child) return;
    compiler = undefined;
    if (child.signalCode) for (const key of unfinished) requested.delete(key);
    finish([...unfinished]);
  };
  child.on("error", onEnd).on("exit", onEnd).on("message", finish);
  if (child.pid) setPriority(child.pid, constants.priority.PRIORITY_LOW);
  child.unref();
  child.channel?.unref();
  return child;
}

function sendJobs(): void {
  if (unsent.length === 0) return;
  compiler ??= startCompiler();
  for (const job of unsent) if (compiler.connected) compiler.send(job);
  unsent = [];
}

function sendWhenIdle(): void {
  const before = performance.eventLoopUtilization();
  const isIdle = (): boolean => performance.eventLoopUtilization(before).utilization < 0.1;
  setTimeout(() => (isIdle() ? sendJobs() : unsent.length > 0 && sendWhenIdle()), IDLE_MS).unref();
}

function queue(job: Job): void {
  unfinished.add(job.key);
  if (unsent.push(job) === 1 && !compiler) {
    unsentSince = performance.now();
    sendWhenIdle();
  }
}

/** The executor's worker thread hands its jobs to the main thread, so that there is one queue and one compiler. */
const CHANNEL = "broadhead background compiler";
let channel: BroadcastChannel | undefined;

/** The main thread calls this before it starts a worker thread that runs kernels. */
export function takeJobsFromThreads(): void {
  if (channel || !isMainThread) return;
  channel = new BroadcastChannel(CHANNEL).unref();
  channel.onmessage = (event) => {
    const job = (event as { data: Job }).data;
    if (unfinished.has(job.key)) return;
    queue(job);
    sendJobs();
  };
}

/** Sends this thread's jobs to the main thread from now on. */
export function giveJobsToMainThread(): void {
  channel = new BroadcastChannel(CHANNEL).unref();
}

/** Asks for a module once. Calling it again, as a long query does, only hastens the start. */
export function compileInBackground(device: Device, module: Module): void {
  const key = keyOf(device, module);
  if (!requested.has(key)) {
    requested.add(key);
    const { dialect, compiler } = device;
    const folder = onDisk((cache) => cache.folder);
    const job = { key, folder, recipe: compiler.recipe, prelude: dialect.prelude, unit: unitOf(dialect, module) };
    if (channel && !isMainThread) channel.postMessage(job);
    else queue(job);
  }
  if (compiler || performance.now() - unsentSince > LONGEST_DELAY_MS) sendJobs();
}

/** Resolves when all that has been asked for is compiled or has failed, with whether there was anything. */
export async function backgroundSettled(): Promise<boolean> {
  if (unfinished.size === 0) return false;
  sendJobs();
  compiler?.channel?.ref();
  await new Promise<void>((resolve) => onSettled.push(resolve));
  return true;
}
