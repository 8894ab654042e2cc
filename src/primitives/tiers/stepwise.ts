// Runs a program one step at a time, on generic kernels. Each of those is a program of one row function whose operands
// are vectors, so it depends on that function and its shader types alone. A step whose result cannot be stored, such as a
// hash key or a term of a sum, runs inside the kernel that takes it.

import { types } from "../../arrow/type.js";
import type { Argument } from "../../device/arguments.js";
import { BlockPass, ROWS_PER_TASK } from "../../device/block-pass.js";
import type { DataBuffer } from "../../device/buffer.js";
import { currentDevice } from "../../device/current.js";
import type { Device } from "../../device/device.js";
import { bitmapStart, nullsOf } from "../rows/accessors.js";
import { FlatProgram } from "../rows/flat-program.js";
import type { Lowered } from "../rows/resolve.js";
import { apply, type RowExpr, withOperands } from "../rows/row-expr.js";
import type { Step } from "../rows/step.js";
import { mapKernel, streamsInto } from "./map-kernel.js";
import {
  bitmapColumn,
  bitsOrTrue,
  carrierCtype,
  carrierType,
  positionColumn,
  readerColumn,
  storedWidth,
  unsignedOf,
  type Vector,
  vectorColumn,
} from "./vectors.js";

/** On the CPU, a step's operands and result fit in the nearest caches. On a GPU, a block only bounds the scratch memory. */
function blockRowsOf({ form, workers }: Device, isShared = false): number {
  if (form === "cpu") return isShared ? workers * 2 * ROWS_PER_TASK : 2048;
  return 2 ** Math.floor(Math.log2(workers * 8192));
}

/** Buffers with room for every row. Without `validity`, the step's nulls are not kept. */
export interface Destination {
  readonly values: DataBuffer;
  readonly validity?: DataBuffer;
}

export interface StepwiseOptions {
  /** The steps to write out in full. */
  readonly into?: ReadonlyMap<number, (nullable: boolean) => Destination>;
  /** A bitmap for the rows that the predicates keep. */
  readonly keptInto?: DataBuffer;
  /** Whether that bitmap is all that is wanted. */
  readonly skipsOutputs?: boolean;
  /** A step to leave to the caller's own kernel. */
  readonly leaves?: number;
  /** A number that must divide the rows of a block, and is a power of two. */
  readonly fewestBlockRows?: number;
  /** Whether a CPU's threads work on each block together, for a kernel in which each of them reads all its rows. */
  readonly sharesBlocks?: boolean;
  /** Whether to stop at the program's `limit`. Otherwise all rows are computed. */
  readonly stopsAtLimit?: boolean;
}

interface Computed extends Vector {
  /** Whether it is the same in every row, so that one block serves for all. */
  readonly isUniform?: boolean;
  /** The scratch memory that it holds, each with its bytes for a row. */
  readonly scratch?: readonly (readonly [memory: Argument, width: number])[];
}

/** Gives the buffers that a step is written to, or nothing if scratch memory will do. */
type Into = (nullable: boolean) => Partial<Destination> | undefined;

interface Bitmap {
  readonly bits: Argument;
  readonly shift?: number;
}

/** The operands of `op_all_valid`. */
const BITMAPS_AT_ONCE = 4;

/** A bool is true where all of these are set. */
const bitmapsOf = ({ values, validity, shift }: Vector): Bitmap[] =>
  [values, validity].filter((bits) => bits !== undefined).map((bits) => ({ bits, shift }));

const asItIs = (expr: RowExpr): Lowered => expr as Lowered;
const isArgument = ({ node }: Step): boolean => node.kind === "parameter" || node.kind === "table";

/** Whether the step's result has a place in a vector, where the step has no place in a kernel's argument. */
export const isStorable = (step: Step): boolean => !isArgument(step) && storedWidth(step.ctype) !== undefined;

const dependsOnKeep = ({ node }: Step): boolean =>
  node.kind === "apply" && (node.op.guarded === true || node.op.faults !== undefined);

export class Stepwise {
  readonly pass: BlockPass;
  readonly #steps: readonly Step[];
  readonly #vectors: Computed[] = [];
  /** Whether anything reads more of each step than its validity. */
  readonly #readsValues: boolean[] = [];
  /** Scratch memory that no later step reads, by its bytes for a row. */
  readonly #spare = new Map<number, Argument[]>();
  readonly #limit?: DataBuffer;
  /** Bitmaps that are all set in just the rows that the conditions so far keep. They are combined when that is needed. */
  #kept: Bitmap[] = [];
  #hasWrittenKept = false;

  /** Records the launches. The caller may add its own to `pass`, and then runs that. */
  constructor(
    readonly program: FlatProgram,
    private readonly options: StepwiseOptions = {},
  ) {
    const { length, limit } = program.rows;
    this.#steps = program.steps;
    this.#limit = options.stopsAtLimit ? limit : undefined;
    // Only the device knows where a limit lies, so it cannot be shared out among blocks.
    const blockRows = this.#limit ? length : blockRowsOf(currentDevice(), options.sharesBlocks);
    this.pass = new BlockPass(length, Math.max(blockRows, options.fewestBlockRows ?? 1), options.sharesBlocks);
    for (const n of program.outputs) this.#readsValues[n] = true;
    for (const { node, args } of this.#steps) {
      if (node.kind !== "apply" || node.op.name !== "op_is_valid") for (const n of args) this.#readsValues[n] = true;
    }
    const lastReadBy = this.#lastReadBy();
    const { conditions } = program;
    let applied = 0;
    const end = options.skipsOutputs ? conditions[conditions.length - 1].after : this.#steps.length;
    for (let n = 0; n < end; n++) {
      this.#compute(n);
      for (; conditions[applied]?.after === n + 1; applied++)
        this.#kept.push(...bitmapsOf(this.#vectorOf(conditions[applied].step)));
      for (const step of lastReadBy.get(n) ?? []) this.#release(step);
    }
    if (options.keptInto && !this.#hasWrittenKept) this.#kept = bitmapsOf(this.#allSet(this.#kept, options.keptInto));
  }

  /** A program over one block, with these of the outputs. It keeps the rows that the whole program does. */
  programOf(outputs: readonly number[]): FlatProgram {
    const exprs = outputs.map((n) => this.#operand(n, true));
    return this.#program(exprs, true);
  }

  /** Whether the step runs only inside the kernels that read it. */
  #isInlined(n: number): boolean {
    return !isStorable(this.#steps[n]) || n === this.options.leaves;
  }

  /** Whether the step's bits are those of its operand. */
  #isCopy(n: number): boolean {
    const { node, args, ctype } = this.#steps[n];
    if (node.kind !== "apply" || this.#isInlined(args[0] ?? n)) return false;
    const same = unsignedOf(ctype) === unsignedOf(this.#steps[args[0] ?? n].ctype);
    return same && (node.op.name === "op_identity" || node.op.name === "op_convert");
  }

  /** Whether the step takes its operand's vector for its own. */
  #isAlias(n: number): boolean {
    return this.#isCopy(n) && !this.options.into?.has(n);
  }

  /** For each step, the steps whose vectors nothing reads after it. */
  #lastReadBy(): Map<number, number[]> {
    const { outputs, conditions } = this.program;
    const last = this.#steps.map((_, n) => n);
    for (const step of [...outputs, ...conditions.map(({ step }) => step)]) last[step] = Number.POSITIVE_INFINITY;
    const freed = new Map<number, number[]>();
    for (let n = last.length - 1; n >= 0; n--) {
      const readAt = this.#isInlined(n) || this.#isAlias(n) ? last[n] : n;
      for (const arg of this.#steps[n].args) last[arg] = Math.max(last[arg], readAt);
      const same = freed.get(last[n]);
      if (same) same.push(n);
      else freed.set(last[n], [n]);
    }
    return freed;
  }

  #release(n: number): void {
    for (const [memory, width] of this.#vectors[n]?.scratch ?? []) {
      this.#spare.set(width, [...(this.#spare.get(width) ?? []), memory]);
    }
  }

  #program(outputs: readonly RowExpr[], keeps: boolean): FlatProgram {
    const rows = { length: this.pass.longest, predicates: keeps ? [this.#keeps()] : [] };
    return new FlatProgram(rows, outputs, asItIs, { faults: this.program.faults, firstRow: this.pass.moving(0, 8) });
  }

  #keeps(): RowExpr {
    if (this.#kept.length > 1) this.#kept = bitmapsOf(this.#allSet(this.#kept));
    return bitsOrTrue(this.#kept[0]?.bits, this.#kept[0]?.shift);
  }

  /** The vector of a step that has been computed, or of a parameter. */
  #vectorOf(n: number): Computed {
    this.#vectors[n] ??= this.#launch(this.#steps[n].node, false, true);
    return this.#vectors[n];
  }

  /** The step as a generic kernel reads it. A parameter stays one, unless it must be a vector. */
  #operand(n: number, asVector = false): RowExpr {
    const step = this.#steps[n];
    if (asVector && step.node.kind === "parameter") return vectorColumn(step.ctype, this.#vectorOf(n));
    if (isArgument(step)) return step.node;
    return this.#vectors[n] ? vectorColumn(step.ctype, this.#vectors[n]) : this.#expression(n);
  }

  /** What computes the step from the vectors of its operands. */
  #expression(n: number): RowExpr {
    const { node, args, ctype, faultBase, accessor } = this.#steps[n];
    const { pass } = this;
    switch (node.kind) {
      case "column": {
        const validity = pass.moving(bitmapStart(nullsOf(node.data), node.data), 1);
        const shift = node.data.offset % 8;
        const own = accessor as NonNullable<typeof accessor>;
        const values = own.values.map((value, i) => pass.moving(value, own.strides[i] ?? 0));
        if (own.isArray) return vectorColumn(carrierCtype(ctype), { values: values[0], validity, shift });
        return readerColumn(ctype, { accessor: { ...own, values }, validity, shift }, node.type);
      }
      case "scalar":
        return { ...node, type: carrierType(node.type) };
      case "position":
        return positionColumn(pass.moving(0, 8));
      case "lookup": {
        const type = accessor?.isArray ? carrierType(node.type) : node.type;
        const data = accessor?.isArray ? { ...node.data, type, dictionary: undefined, foreign: false } : node.data;
        return { kind: "lookup", type, data, args: [this.#index(args[0], data.length)] };
      }
      case "apply": {
        const vector = this.#vectors[args[0]];
        if (node.op.name === "op_is_valid" && vector) return bitsOrTrue(vector.validity, vector.shift);
        if (this.#isCopy(n) && vector) return vectorColumn(carrierCtype(ctype), vector);
        return withOperands(
          node,
          args.map((arg) => this.#operand(arg)),
          faultBase,
        );
      }
      default:
        return node;
    }
  }

  /** As an unsigned number, a negative index still lies outside the data, unless that is long enough to reach it. */
  #index(n: number, length: number): RowExpr {
    const { ctype } = this.#steps[n];
    const reads = this.#vectors[n] && length <= 2 ** (8 * (storedWidth(ctype) ?? 0) - 1) && !isArgument(this.#steps[n]);
    return reads ? vectorColumn(unsignedOf(ctype), this.#vectors[n]) : this.#operand(n);
  }

  /** Whether `test` holds for the step, or for any step that runs inside its kernel. */
  #inKernel(n: number, test: (step: Step) => boolean): boolean {
    const step = this.#steps[n];
    return test(step) || step.args.some((arg) => this.#isInlined(arg) && this.#inKernel(arg, test));
  }

  #compute(n: number): void {
    const { node, args } = this.#steps[n];
    const into = this.options.into?.get(n);
    if (!into && this.#isInlined(n)) return;
    if (this.#isAlias(n)) {
      this.#vectors[n] = { ...this.#vectors[args[0]], scratch: [] };
      return;
    }
    if (node.kind === "apply" && node.op.name === "op_both_true" && !this.#isInlined(n)) {
      const destination = into?.(false);
      const bitmaps = args.flatMap((arg) => bitmapsOf(this.#vectorOf(arg)));
      this.#vectors[n] = this.#allSet(bitmaps, destination?.values);
      return;
    }
    const expr = this.#expression(n);
    const reader = expr.kind === "column" ? expr.reader : undefined;
    if (reader && !into && (reader.accessor.isArray || reader.accessor.key === "bits")) {
      this.#vectors[n] = { values: reader.accessor.values[0], validity: reader.validity, shift: reader.shift };
      return;
    }
    if (reader && !into && !this.#readsValues[n] && node.type.id !== "null") {
      this.#vectors[n] = { values: undefined, validity: reader.validity, shift: reader.shift };
      return;
    }
    const keeps = this.#inKernel(n, dependsOnKeep);
    const varies = ({ args }: Step): boolean => args.some((arg) => this.#vectors[arg] && !this.#vectors[arg].isUniform);
    const isUniform =
      !into && !keeps && node.kind !== "column" && node.kind !== "position" && !this.#inKernel(n, varies);
    this.#vectors[n] = this.#launch(expr, keeps, isUniform, into ?? (isUniform ? undefined : this.#intoKept(n)));
  }

  /** The only condition is written straight to the bitmap of kept rows, unless it has nulls. */
  #intoKept(n: number): Into | undefined {
    const [{ keptInto }, { conditions }] = [this.options, this.program];
    if (!keptInto || conditions.length > 1 || conditions[0].step !== n) return undefined;
    return (nullable) => {
      this.#hasWrittenKept = !nullable;
      return nullable ? undefined : { values: keptInto };
    };
  }

  #launch(expr: RowExpr, keeps: boolean, isUniform: boolean, into?: Into): Computed {
    const { pass } = this;
    const program = this.#program([expr], keeps);
    const output = program.output(0);
    const width = storedWidth(output.ctype) as number;
    // An index outside the data gives a null, which some callers rely on.
    const nullable = output.nullable || expr.kind === "lookup";
    const scratch: [Argument, number][] = [];
    const borrow = (bytes: number): Argument => {
      const size = Math.ceil(pass.longest / 32) * 32 * bytes;
      if (isUniform) return pass.scratch(size, true);
      scratch.push([this.#spare.get(bytes)?.pop() ?? pass.scratch(size), bytes]);
      return scratch[scratch.length - 1][0];
    };
    const destination = into?.(nullable);
    const values = destination?.values ? pass.moving(destination.values, width * 8) : borrow(width);
    const validity = destination ? pass.moving(destination.validity, 1) : nullable ? borrow(1 / 8) : undefined;
    const { shader, gridFor } = mapKernel(program, "generic");
    pass[isUniform ? "addFirst" : "add"](
      shader,
      "map",
      { values, validity, limit: this.#limit, streams: streamsInto(destination?.values) },
      gridFor,
    );
    return { values, validity, isUniform, scratch };
  }

  /** Where all the bitmaps are set. The kernel takes them as the validity of its operands, and so a word at a time. */
  #allSet(bitmaps: readonly Bitmap[], into?: DataBuffer): Computed {
    if (bitmaps.length > BITMAPS_AT_ONCE) {
      const first = this.#allSet(bitmaps.slice(0, BITMAPS_AT_ONCE));
      return this.#allSet([...bitmapsOf(first), ...bitmaps.slice(BITMAPS_AT_ONCE)], into);
    }
    const columns = Array.from({ length: BITMAPS_AT_ONCE }, (_, n) =>
      bitmapColumn(bitmaps[n]?.bits, bitmaps[n]?.shift),
    );
    const all = apply({ name: "op_all_valid", shader: "core/basic" }, columns, types.bool);
    const { validity, scratch } = this.#launch(all, false, false, into && (() => ({ validity: into })));
    return { values: validity, scratch };
  }
}
