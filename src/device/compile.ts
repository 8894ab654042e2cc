// From a module to its loaded kernels, by way of the disk cache and the device's compiler.

import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { BroadheadError, kindOf, messageOf } from "../errors.js";
import { counters } from "./counters.js";
import type { Compiler, Device, Kernel } from "./device.js";
import { digest } from "./digest.js";
import { checkSpace, type DiskCache, onDisk } from "./disk-cache.js";
import { throwIfInterrupted } from "./interrupt.js";
import { Listener } from "./listener.js";
import { assemble, type Module, preludeOf, symbolOf } from "./module.js";

/** Thrown inside `deferCompiles` in place of compiling. */
export class CompileDeferred extends Error {
  override readonly name = "CompileDeferred";
}

/** The device cannot run one kernel, though it may well run others. */
export class KernelRefused extends BroadheadError {
  constructor(message: string) {
    super("device", message);
  }
}

/** Starting a compiler costs as much as a few kernels do; past this many, sharing a compilation gains nothing. */
const MODULES_PER_COMPILATION = 24;

/** Each is told of every module that a device loads, whether or not it had to be compiled. */
export const loadListeners = new Set<(device: Device, module: Module) => void>();

let deferring = false;
const deferred = new Map<Device, Map<string, Module>>();
/** The compiler's words for each key that failed. */
const complaints = new Map<string, string>();
/** For each device, the shader files that it got wrong, and how that showed. */
const withdrawn = new WeakMap<Device, { files: readonly string[]; reason: string }>();
const deviceKeys = new WeakMap<Device, string>();

/** A digest of all that decides the module's binary for the device. */
export function keyOf(device: Device, module: Module): string {
  let deviceKey = deviceKeys.get(device);
  if (!deviceKey) {
    const { dialect, compiler } = device;
    const pers = device.form === "gpu" ? (["item", "thread"] as const) : (["item", "task"] as const);
    const entryPoints = pers.map((per) =>
      dialect.entryPoint({ symbol: "s", callee: "c", args: "a", per, shared: "t" }),
    );
    deviceKey = digest(compiler.identity, preludeOf(dialect.prelude), ...entryPoints);
    deviceKeys.set(device, deviceKey);
  }
  return digest(deviceKey, module.id);
}

/** The text of one compilation, and the keys of its modules. */
export interface Source {
  readonly text: string;
  readonly keys: readonly string[];
}

/** Compiles on all cores, stores the binaries, and returns the compiler's complaint for each source that failed. */
export function compileInto(
  cache: DiskCache,
  compiler: Pick<Compiler, "compile">,
  sources: readonly Source[],
  onStored?: (path: string, source: Source) => void,
): (string | undefined)[] {
  return cache.withScratch((scratch) => {
    const paths = sources.map((_, i) => join(scratch, `${i}.out`));
    const results = compiler.compile(
      sources.map(({ text }) => text),
      paths,
    );
    throwIfInterrupted();
    if (results.some((complaint) => complaint !== undefined)) checkSpace(scratch);
    results.forEach((complaint, i) => {
      if (complaint !== undefined) return;
      cache.store(paths[i], sources[i].keys);
      onStored?.(paths[i], sources[i]);
    });
    return results;
  });
}

/** Told of each compilation that succeeded, while the files beside its binary are still there. */
const compilations: Listener<[device: Device, path: string, source: Source]> = new Listener();

function compile(device: Device, batches: readonly (readonly Module[])[]): void {
  const sources = batches.map((batch) => ({
    text: assemble(device.dialect, batch),
    keys: batch.map((module) => keyOf(device, module)),
  }));
  const failures = onDisk((cache) =>
    compileInto(cache, device.compiler, sources, (path, source) => compilations.tell?.(device, path, source)),
  );
  const suspects: Module[] = [];
  batches.forEach((batch, i) => {
    const complaint = failures[i];
    if (complaint === undefined) counters.compiles += batch.length;
    else if (batch.length === 1) complaints.set(keyOf(device, batch[0]), complaint);
    else suspects.push(...batch);
  });
  if (suspects.length > 0) {
    compile(
      device,
      suspects.map((module) => [module]),
    );
  }
}

function compileOnAllCores(device: Device, modules: readonly Module[]): void {
  const cores = availableParallelism();
  const count = Math.min(modules.length, Math.ceil(modules.length / MODULES_PER_COMPILATION / cores) * cores);
  compile(
    device,
    Array.from({ length: count }, (_, batch) => modules.filter((_, i) => i % count === batch)),
  );
}

const pathOf = (device: Device, module: Module): string | undefined =>
  onDisk((cache) => cache.find(keyOf(device, module)));

export function isCompiled(device: Device, module: Module): boolean {
  return pathOf(device, module) !== undefined;
}

/** Compiles those of the modules that the cache lacks, or inside `deferCompiles` notes them and throws. */
export function compileMissing(device: Device, modules: readonly Module[]): void {
  const missing = new Map(modules.map((module) => [keyOf(device, module), module]));
  for (const [key, module] of missing) if (complaints.has(key) || isCompiled(device, module)) missing.delete(key);
  if (missing.size === 0) return;
  if (deferring) {
    deferred.set(device, new Map([...(deferred.get(device) ?? []), ...missing]));
    throw new CompileDeferred(`${[...missing.values()][0].file.path} is not compiled yet.`);
  }
  compileOnAllCores(device, [...missing.values()]);
}

/** The files of shaders/ that the module names itself. */
export const filesOf = ({ file, includes }: Module): string[] => [file.path, ...includes];

/** From now on the device loads no module that uses one of these files. */
export function withdrawFiles(device: Device, files: readonly string[], reason: string): void {
  withdrawn.set(device, { files, reason });
}

/** The module's kernels, by entry name. */
export function loadKernels(device: Device, module: Module): Map<string, Kernel> {
  const faulty = withdrawn.get(device);
  if (faulty && filesOf(module).some((file) => faulty.files.includes(file))) throw new KernelRefused(faulty.reason);
  let path = pathOf(device, module);
  if (!path) {
    compileMissing(device, [module]);
    path = pathOf(device, module);
  }
  if (!path) {
    const key = keyOf(device, module);
    const complaint = complaints.get(key) ?? "The compile cache lost the result.";
    // The cause may pass, as when the compiler's process was killed. A GPU's compiler runs in this one.
    if (!deferring && device.form === "cpu") complaints.delete(key);
    throw new KernelRefused(`Compiling ${module.file.path} for ${device.name} failed:\n${complaint}`);
  }
  for (const listen of loadListeners) listen(device, module);
  try {
    return new Map(module.file.entries.map(({ name }) => [name, device.compiler.load(path, symbolOf(module, name))]));
  } catch (error) {
    if (kindOf(error) !== "device") throw error;
    throw new KernelRefused(`Loading ${module.file.path} on ${device.name} failed: ${messageOf(error)}`);
  }
}

/**
 * Runs `work`, and then puts all that it compiled for the device into one library, if the device's compiler can. Loading
 * a library costs far more than finding a kernel in it, above all on macOS, which scans each new one.
 */
export function intoOneLibrary(device: Device, work: () => void): void {
  const { link } = device.compiler;
  if (!link) {
    work();
    return;
  }
  const folder = mkdtempSync(join(tmpdir(), "broadhead-objects-"));
  const objects: string[] = [];
  const keys: string[] = [];
  const keep = (compiledFor: Device, path: string, source: Source): void => {
    if (compiledFor !== device) return;
    objects.push(join(folder, `${objects.length}.o`));
    copyFileSync(`${path}.o`, objects[objects.length - 1]);
    keys.push(...source.keys);
  };
  try {
    compilations.during(keep, work);
    if (objects.length < 2) return;
    onDisk((cache) =>
      cache.withScratch((scratch) => {
        link(objects, join(scratch, "library"));
        cache.store(join(scratch, "library"), keys);
      }),
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/**
 * Runs `work`, but where it would compile a kernel, notes the kernel and throws `CompileDeferred`. Running many
 * operations so, then `compileDeferred`, and again until none is deferred, compiles them far sooner than one by one.
 */
export function deferCompiles<T>(work: () => T): T {
  return withDeferring(true, work);
}

/** Runs `work` as usual, even inside `deferCompiles`. */
export function compileNow<T>(work: () => T): T {
  return withDeferring(false, work);
}

function withDeferring<T>(defer: boolean, work: () => T): T {
  const outer = deferring;
  deferring = defer;
  try {
    return work();
  } finally {
    deferring = outer;
  }
}

/** The modules that `deferCompiles` has noted for the device, which it then forgets. */
export function takeDeferred(device: Device): Module[] {
  const modules = [...(deferred.get(device)?.values() ?? [])];
  deferred.delete(device);
  return modules;
}

/** Compiles all that `deferCompiles` has noted, on all cores, and returns how many modules that was. */
export function compileDeferred(): number {
  let total = 0;
  for (const device of deferred.keys()) {
    const modules = takeDeferred(device);
    compileOnAllCores(device, modules);
    total += modules.length;
  }
  return total;
}

/** Runs `work` on each item, retrying those that need kernels once all the kernels met so far are compiled. */
export function eachCompiledTogether<T>(items: readonly T[], work: (item: T) => unknown): void {
  for (let waiting = items; waiting.length > 0; compileDeferred()) {
    waiting = waiting.filter((item) => {
      try {
        deferCompiles(() => work(item));
        return false;
      } catch (error) {
        if (error instanceof CompileDeferred) return true;
        throw error;
      }
    });
  }
}
