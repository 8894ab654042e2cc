// Launching kernels.

import { type Argument, type Move, put, reach } from "./arguments.js";
import { compileMissing, loadKernels } from "./compile.js";
import { counters, launchesByDevice } from "./counters.js";
import { currentDevice } from "./current.js";
import { type Device, GROUP_SIZE, type Kernel, type Memory } from "./device.js";
import { throwIfInterrupted } from "./interrupt.js";
import { Key } from "./key.js";
import { Listener } from "./listener.js";
import { buildModule, type GeneratedSource, type Module, type ModuleOptions } from "./module.js";

/** A generic kernel depends on one operation and its physical types. A fused one is made for a query's own expressions. */
export type Tier = "generic" | "fused";

/** Code made for one launch, such as a fused expression. */
export interface Generated {
  /** Equal keys mean equal source. */
  readonly key: Key;
  /** Called only for a new key. */
  source(): GeneratedSource;
  /** The values of the members that the source adds, in their order. */
  readonly values: readonly Argument[];
  /** Buffers that the code reaches through pointers which earlier kernels have stored. */
  readonly reaches?: readonly Argument[];
}

export type Arguments = Readonly<Record<string, Argument>>;

/** Told of every launch. `explain()` listens. */
export const launches: Listener<[device: Device, shader: string, entry: string, tier: Tier]> = new Listener();

/** Rows' worth of work that repays handing a task to another thread. */
const ROWS_PER_TASK = 16384;

/** A module, with its kernels on each device that has run it. Both are made when they are first needed. */
interface Known {
  module?: Module;
  readonly kernels: WeakMap<Device, Map<string, Kernel>>;
}

const modules = new Map<Key, Known>();
const words = new Uint32Array(1024);

/** The current device's form of a primitive: `gpu/name` or `cpu/name`. */
export function formOf(name: string): string {
  return `${currentDevice().form}/${name}`;
}

/** The kernels of one file of shaders/, for the current device. With generated code, they are loaded when one first runs. */
export class Shader {
  readonly device: Device = currentDevice();
  /** Equal keys mean the same module. */
  readonly key: Key;
  readonly #known: Known;

  /** `name` is the file's path within shaders/, without the extension. */
  constructor(
    readonly name: string,
    private readonly options: ModuleOptions = {},
    private readonly generated?: Generated,
    readonly tier: Tier = "generic",
  ) {
    const { types, constants } = options;
    let key = (generated?.key ?? Key.EMPTY).and(name);
    for (const alias in types) key = key.and(types[alias]);
    for (const constant in constants) key = key.and(constants[constant]);
    this.key = key;
    this.#known = modules.get(key) ?? { kernels: new WeakMap() };
    modules.set(key, this.#known);
    if (!generated) this.#kernels();
  }

  /** Compiles those that need it in one go, which takes far less time than one after another. */
  static compileTogether(shaders: readonly Shader[]): void {
    const missing = new Set(shaders.filter(({ isLoaded }) => !isLoaded).map(({ module }) => module));
    if (missing.size > 1) compileMissing(shaders[0].device, [...missing]);
  }

  get module(): Module {
    return this.#known.module ?? this.moduleMaker()();
  }

  /** A function that gives the module later, and that keeps none of this launch's data alive. */
  moduleMaker(): () => Module {
    const [known, name, options] = [this.#known, this.name, this.options];
    const source = known.module ? undefined : this.generated?.source();
    return () => (known.module ??= buildModule(`${name}.metal`, options, source));
  }

  get isLoaded(): boolean {
    return this.#known.kernels.has(this.device);
  }

  #kernels(): Map<string, Kernel> {
    let kernels = this.#known.kernels.get(this.device);
    if (!kernels) {
      kernels = loadKernels(this.device, this.module);
      this.#known.kernels.set(this.device, kernels);
    }
    return kernels;
  }

  kernel(entry: string): Kernel {
    const kernel = this.#kernels().get(entry);
    if (!kernel) throw new Error(`${this.module.file.path} has no entry ${entry}.`);
    return kernel;
  }

  /**
   * Queues an entry over `count` items, threadgroups or tasks, as its mark says. `args` fills `struct Args` by name,
   * and a member left out is zero or null. `rowsPerItem` tells the CPU how heavy an item is.
   */
  run(entry: string, count: number, args: Arguments, rowsPerItem = 1): void {
    if (count === 0) return;
    const kernel = this.kernel(entry);
    const uses: Memory[] = [];
    this.fill(words, count, args, uses);
    this.noteLaunch(entry);
    this.device.launch(kernel, words, this.module.layout.words * 4, uses, this.groupsFor(entry, count, rowsPerItem));
    throwIfInterrupted();
  }

  /** Writes `struct Args` into `into`, and adds the memory that the kernel may reach to `uses`. */
  fill(into: Uint32Array, count: number, args: Arguments, uses: Memory[], moves?: Move[]): void {
    const { device, generated } = this;
    const { file, layout, ownMembers } = this.module;
    const { members } = layout;
    const items = members[ownMembers.size];
    for (let word = 0; word < items.word; word++) into[word] = 0;
    for (const name in args) {
      const value = args[name];
      if (value === undefined) continue;
      const member = ownMembers.get(name);
      if (!member) throw new Error(`${file.path} has no argument ${name}.`);
      put(device, into, member, value, uses, moves);
    }
    into[items.word] = count;
    for (let i = ownMembers.size + 1, n = 0; i < members.length; i++)
      put(device, into, members[i], generated?.values[n++], uses, moves);
    if (generated?.reaches) for (const value of generated.reaches) reach(device, value, uses);
  }

  /** The threadgroups or tasks that take `count` items, threadgroups or tasks. */
  groupsFor(entry: string, count: number, rowsPerItem = 1): number {
    if (this.module.file.entries.find(({ name }) => name === entry)?.per !== "item") return count;
    const { form, workers } = this.device;
    return form === "gpu"
      ? Math.min(Math.ceil(count / GROUP_SIZE), workers * 16)
      : Math.min(Math.ceil((count * rowsPerItem) / ROWS_PER_TASK), count);
  }

  noteLaunch(entry: string): void {
    const { device, tier } = this;
    launches.tell?.(device, this.name, entry, tier);
    counters.launches++;
    if (tier === "fused") counters.fusedLaunches++;
    launchesByDevice[device.name] = (launchesByDevice[device.name] ?? 0) + 1;
  }
}
