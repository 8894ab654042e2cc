// Launching kernels.

import { type Argument, put } from "./arguments.js";
import { loadKernels } from "./compile.js";
import { counters, launchesByDevice } from "./counters.js";
import { currentDevice } from "./current.js";
import { type Device, GROUP_SIZE, type Kernel, type Memory } from "./device.js";
import { throwIfInterrupted } from "./interrupt.js";
import { Key } from "./key.js";
import { Listener } from "./listener.js";
import { buildModule, type GeneratedSource, type Module, type ModuleOptions } from "./module.js";

/** Code made for one launch, such as a fused expression. */
export interface Generated {
  /** Equal keys mean equal source. */
  readonly key: Key;
  /** Called only for a new key. */
  source(): GeneratedSource;
  /** The values of the members that the source adds, in their order. */
  readonly values: readonly Argument[];
}

export type Arguments = Readonly<Record<string, Argument>>;

/** Told of every launch. `explain()` listens. */
export const launches: Listener<[device: Device, shader: string, entry: string]> = new Listener();

/** Rows' worth of work that repays handing a task to another thread. */
const ROWS_PER_TASK = 16384;

/** A module, with its kernels on each device that has run it. */
interface Known {
  readonly module: Module;
  readonly kernels: WeakMap<Device, Map<string, Kernel>>;
}

const modules = new Map<Key, Known>();
const words = new Uint32Array(1024);

/** The current device's form of a primitive: `gpu/name` or `cpu/name`. */
export function formOf(name: string): string {
  return `${currentDevice().form}/${name}`;
}

/** The kernels of one file of shaders/, compiled for the current device. */
export class Shader {
  readonly device: Device = currentDevice();
  readonly #module: Module;
  readonly #kernels: Map<string, Kernel>;
  readonly #generated: readonly Argument[];

  /** `name` is the file's path within shaders/, without the extension. */
  constructor(
    readonly name: string,
    options: ModuleOptions = {},
    generated?: Generated,
  ) {
    const { types, constants } = options;
    let key = (generated?.key ?? Key.EMPTY).and(name);
    for (const alias in types) key = key.and(types[alias]);
    for (const constant in constants) key = key.and(constants[constant]);
    let known = modules.get(key);
    if (!known) {
      known = { module: buildModule(`${name}.metal`, options, generated?.source()), kernels: new WeakMap() };
      modules.set(key, known);
    }
    let kernels = known.kernels.get(this.device);
    if (!kernels) {
      kernels = loadKernels(this.device, known.module);
      known.kernels.set(this.device, kernels);
    }
    this.#kernels = kernels;
    this.#module = known.module;
    this.#generated = generated?.values ?? [];
  }

  /**
   * Queues an entry over `count` items, threadgroups or tasks, as its mark says. `args` fills `struct Args` by name,
   * and a member left out is zero or null. `rowsPerItem` tells the CPU how heavy an item is.
   */
  run(entry: string, count: number, args: Arguments, rowsPerItem = 1): void {
    if (count === 0) return;
    const { device } = this;
    const { file, layout, ownMembers } = this.#module;
    const kernel = this.#kernels.get(entry);
    if (!kernel) throw new Error(`${file.path} has no entry ${entry}.`);

    const uses: Memory[] = [];
    const { members } = layout;
    const items = members[ownMembers.size];
    for (let word = 0; word < items.word; word++) words[word] = 0;
    for (const name in args) {
      const value = args[name];
      if (value === undefined) continue;
      const member = ownMembers.get(name);
      if (!member) throw new Error(`${file.path} has no argument ${name}.`);
      put(device, words, member, value, uses);
    }
    words[items.word] = count;
    for (let i = ownMembers.size + 1, n = 0; i < members.length; i++)
      put(device, words, members[i], this.#generated[n++], uses);

    let groups = count;
    if (file.entries.find(({ name }) => name === entry)?.per === "item") {
      groups =
        device.form === "gpu"
          ? Math.min(Math.ceil(count / GROUP_SIZE), device.workers * 16)
          : Math.min(Math.ceil((count * rowsPerItem) / ROWS_PER_TASK), count);
    }
    launches.tell?.(device, this.name, entry);
    counters.launches++;
    launchesByDevice[device.name] = (launchesByDevice[device.name] ?? 0) + 1;
    device.launch(kernel, words, layout.words * 4, uses, Math.max(groups, 1));
    throwIfInterrupted();
  }
}
