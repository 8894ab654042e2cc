// A list of launches that runs once for each block of rows, so that what one kernel writes is still in the cache when the
// next reads it. A CPU's threads each take blocks of their own, and a GPU takes one block after another.

import { type Argument, type Move, Moving } from "./arguments.js";
import { DataBuffer } from "./buffer.js";
import { currentDevice } from "./current.js";
import type { BlockLaunch, Device, Memory } from "./device.js";
import { throwIfInterrupted } from "./interrupt.js";
import { type Arguments, Shader } from "./shader.js";

/** Enough rows to repay handing a task to another thread, and few enough that an interrupt is soon noticed. */
export const ROWS_PER_TASK = 32768;

/** Keeps each thread's scratch memory on cache lines of its own. */
const GAP_BYTES = 128;

interface Recorded {
  readonly shader: Shader;
  readonly entry: string;
  readonly args: Arguments;
  /** The items or threadgroups for a block of so many rows. */
  countFor(rows: number): number;
}

/** Adds to the 64-bit member that starts at `word`. */
function advance(words: Uint32Array, word: number, by: number): void {
  const sum = words[word] + words[word + 1] * 2 ** 32 + by;
  words[word] = sum;
  words[word + 1] = Math.floor(sum / 2 ** 32);
}

export class BlockPass {
  readonly device: Device = currentDevice();
  /** The rows of the first block, which no other has more of. */
  readonly longest: number;
  readonly #first: Recorded[] = [];
  readonly #each: Recorded[] = [];
  readonly #scratch: DataBuffer[] = [];

  /** `blockRows` is a multiple of 32, or at least `rows`. With `sharesBlocks`, a CPU takes the blocks as a GPU does. */
  constructor(
    readonly rows: number,
    readonly blockRows: number,
    private readonly sharesBlocks = false,
  ) {
    this.longest = Math.min(rows, blockRows);
  }

  /** An argument that is `start` for the first block, and moves on by so many bits for each row. */
  moving(start: Argument, bitsPerRow: number): Argument {
    if (start === undefined || bitsPerRow === 0 || this.rows <= this.blockRows) return start;
    return new Moving(start, (this.blockRows * bitsPerRow) / 8, 0);
  }

  /** Memory that lasts for the pass. Each CPU thread has its own, unless it is `shared`. */
  scratch(bytes: number, shared = false): Argument {
    const isOneBlockAtATime = this.sharesBlocks || this.device.form === "gpu" || this.rows <= ROWS_PER_TASK;
    const copies = shared || isOneBlockAtATime ? 1 : this.device.workers;
    const stride = Math.ceil(bytes / 64) * 64 + GAP_BYTES;
    const buffer = DataBuffer.allocate(copies * stride);
    this.#scratch.push(buffer);
    return copies > 1 ? new Moving(buffer, 0, stride) : buffer;
  }

  /** A launch for each block. The members `rows` and `items` of its argument are set to the block's rows. */
  add(shader: Shader, entry: string, args: Arguments, countFor: Recorded["countFor"]): void {
    if (countFor(this.longest) > 0) this.#each.push({ shader, entry, args, countFor });
  }

  /** A launch over the rows of one block, before any other. It may write only shared scratch memory. */
  addFirst(shader: Shader, entry: string, args: Arguments, countFor: Recorded["countFor"]): void {
    if (countFor(this.longest) > 0) this.#first.push({ shader, entry, args, countFor });
  }

  run(): void {
    const all = [...this.#first, ...this.#each];
    Shader.compileTogether(all.map(({ shader }) => shader));
    // A kernel may follow pointers that an earlier one stored, so each may reach all that the pass does.
    const uses: Memory[] = [];
    const prepared = all.map((recorded) => this.#prepare(recorded, uses));
    const reached = [...new Set(uses)];
    const each = prepared.splice(this.#first.length);
    for (const [n, launch] of prepared.entries()) this.#launch(this.#first[n], launch, this.longest, reached);
    if (this.device.launchInBlocks && !this.sharesBlocks) {
      for (const { shader, entry } of this.#each) shader.noteLaunch(entry);
      this.device.launchInBlocks(each, this.rows, this.blockRows, Math.ceil(ROWS_PER_TASK / this.blockRows));
    } else {
      for (let start = 0; start === 0 || start < this.rows; start += this.blockRows) {
        for (const [n, launch] of each.entries()) {
          this.#launch(this.#each[n], launch, Math.min(this.blockRows, this.rows - start), reached);
          for (const { word, perBlock } of launch.moves) advance(launch.args, word, perBlock);
        }
        throwIfInterrupted();
      }
    }
    throwIfInterrupted();
    for (const buffer of this.#scratch) buffer.discard();
  }

  #prepare({ shader, entry, args }: Recorded, uses: Memory[]): BlockLaunch {
    const kernel = shader.kernel(entry);
    const { layout, ownMembers } = shader.module;
    const words = new Uint32Array(layout.words);
    const moves: Move[] = [];
    shader.fill(words, 0, args, uses, moves);
    const itemsWord = layout.members[ownMembers.size].word;
    return { kernel, args: words, moves, itemsWord, rowsWord: ownMembers.get("rows")?.word ?? itemsWord };
  }

  #launch({ shader, entry, countFor }: Recorded, launch: BlockLaunch, rows: number, uses: readonly Memory[]): void {
    const { kernel, args } = launch;
    args[launch.itemsWord] = args[launch.rowsWord] = rows;
    shader.noteLaunch(entry);
    this.device.launch(kernel, args, args.byteLength, uses, shader.groupsFor(entry, countFor(rows)));
  }
}
