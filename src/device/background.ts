// Compiles kernels in another process, at the lowest priority. The results arrive in the compile cache, where the engine
// finds them even while a query keeps its event loop from turning. Nothing here keeps a process from exiting.

import { type ChildProcess, fork } from "node:child_process";
import { constants, setPriority } from "node:os";
import { performance } from "node:perf_hooks";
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

/** A compiler slows queries whatever its priority. So it waits for an idle moment, unless a kernel stays wanted for long. */
const IDLE_MS = 200;
const LONGEST_DELAY_MS = 1000;
/** A kernel that has not been asked for in this long is no longer taken to be wanted. */
const LONGEST_PAUSE_MS = 500;

const requested = new Set<string>();
/** Jobs that the process has not been given yet, and since and until when each has been wanted. */
const unsent = new Map<string, { readonly job: Job; since: number; until: number }>();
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
    const sent = [...unfinished].filter((key) => !unsent.has(key));
    if (child.signalCode) for (const key of sent) requested.delete(key);
    finish(sent);
  };
  child.on("error", onEnd).on("exit", onEnd).on("message", finish);
  if (child.pid) setPriority(child.pid, constants.priority.PRIORITY_LOW);
  child.unref();
  child.channel?.unref();
  return child;
}

function sendJobs(keys: Iterable<string> = unsent.keys()): void {
  for (const key of keys) {
    compiler ??= startCompiler();
    if (compiler.connected) compiler.send(unsent.get(key)?.job as Job);
    unsent.delete(key);
  }
}

/** What waits for an idle moment. */
let postponed: (() => void)[] = [];

function runPostponed(): void {
  const due = postponed;
  postponed = [];
  for (const work of due) work();
}

function watchForIdleness(): void {
  const before = performance.eventLoopUtilization();
  const look = (): void => {
    if (performance.eventLoopUtilization(before).utilization < 0.1) runPostponed();
    else if (postponed.length > 0) watchForIdleness();
  };
  setTimeout(look, IDLE_MS).unref();
}

/** Runs `work` once this thread has had little to do for a moment. It may never. */
export function whenIdle(work: () => void): void {
  if (postponed.push(work) > 1) return;
  // The executor's worker thread is idle as soon as its query has been answered.
  if (isMainThread) watchForIdleness();
  else setImmediate(runPostponed);
}

function queue(job: Job): void {
  const now = performance.now();
  unfinished.add(job.key);
  if (unsent.size === 0) whenIdle(() => sendJobs());
  unsent.set(job.key, { job, since: now, until: now });
}

/** Notes that the kernel is still wanted, as it is throughout a long query or a loop. */
function hasten(key: string): void {
  const [waiting, now] = [unsent.get(key), performance.now()];
  if (!waiting) return;
  if (now - waiting.until > LONGEST_PAUSE_MS) waiting.since = now;
  waiting.until = now;
  if (now - waiting.since > LONGEST_DELAY_MS) sendJobs([key]);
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
    sendJobs([job.key]);
  };
}

/** Sends this thread's jobs to the main thread from now on. */
export function giveJobsToMainThread(): void {
  channel = new BroadcastChannel(CHANNEL).unref();
}

/** Asks for a module once. Calling it again, as a long query does, only hastens the start if `isPressing`. */
export function compileInBackground(device: Device, module: Module, isPressing = true): void {
  const key = keyOf(device, module);
  if (!requested.has(key)) {
    requested.add(key);
    const { dialect, compiler } = device;
    const folder = onDisk((cache) => cache.folder);
    const job = { key, folder, recipe: compiler.recipe, prelude: dialect.prelude, unit: unitOf(dialect, module) };
    if (channel && !isMainThread) channel.postMessage(job);
    else queue(job);
  }
  if (isPressing) hasten(key);
}

/** Resolves when all that has been asked for is compiled or has failed, with whether there was anything. */
export async function backgroundSettled(): Promise<boolean> {
  runPostponed();
  if (unfinished.size === 0) return false;
  sendJobs();
  compiler?.channel?.ref();
  await new Promise<void>((resolve) => onSettled.push(resolve));
  return true;
}
