// Launching kernels.

import { type Argument, put } from "./arguments.js";
import { loadKernels } from "./compile.js";
import { counters, launchesByDevice } from "./counters.js";
import { currentDevice } from "./current.js";
import { type Device, GROUP_SIZE, type Kernel, type Memory } from "./device.js";
import { throwIfInterrupted } from "./interrupt.js";
import { Listener } from "./listener.js";
import { buildModule, type GeneratedSource, type Module, type ModuleOptions } from "./module.js";

/** Code made for one launch, such as a fused expression. */
export interface Generated {
  /** Equal keys mean equal source. */
  readonly key: string;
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

const modules = new Map<string, Module>();
const loaded = new WeakMap<Device, Map<Module, Map<string, Kernel>>>();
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
    let key = name;
    for (const alias in options.types) key += ` ${options.types[alias]}`;
    for (const constant in options.constants) key += ` ${options.constants[constant]}`;
    if (generated) key += ` ${generated.key}`;
    let module = modules.get(key);
    if (!module) {
      module = buildModule(`${name}.metal`, options, generated?.source());
      modules.set(key, module);
    }
    let ofDevice = loaded.get(this.device);
    if (!ofDevice) {
      ofDevice = new Map();
      loaded.set(this.device, ofDevice);
    }
    this.#kernels = ofDevice.get(module) ?? loadKernels(this.device, module);
    ofDevice.set(module, this.#kernels);
    this.#module = module;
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
    let named = 0;
    layout.members.forEach((member, i) => {
      if (i < ownMembers && args[member.name] !== undefined) named++;
      const value = i < ownMembers ? args[member.name] : i === ownMembers ? count : this.#generated[i - ownMembers - 1];
      put(device, words, member, value, uses);
    });
    for (const name in args) if (args[name] !== undefined) named--;
    if (named !== 0) throw new Error(`${file.path} lacks one of: ${Object.keys(args)}.`);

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
