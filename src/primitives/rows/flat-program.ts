// Flattens row expressions into steps, and collects the values of their kernel argument. row-source.ts writes the code.

import type { ArrayData } from "../../arrow/data.js";
import { widthOf } from "../../arrow/layout.js";
import { type Argument, MOST_WORDS } from "../../device/arguments.js";
import { DataBuffer } from "../../device/buffer.js";
import { Key } from "../../device/key.js";
import type { GeneratedSource } from "../../device/module.js";
import type { Generated } from "../../device/shader.js";
import { accessorOf, bitmapStart, firstBit, firstIsValid, nullsOf } from "./accessors.js";
import { ctypeOf } from "./ctype.js";
import type { Lowered } from "./resolve.js";
import type { Applied, RowExpr } from "./row-expr.js";
import { rowSource } from "./row-source.js";
import type { Step } from "./step.js";

/** The rows that a primitive works on: the first `length`, less those where a condition is false or null. */
export interface Rows {
  readonly length: number;
  /** In order. A condition's faults count only in rows that the ones before it keep. */
  readonly predicates?: readonly RowExpr[];
  /** On a GPU, a uint64 that says where the rows end, which may be before `length`. Map and reduce stop there. */
  readonly limit?: DataBuffer;
}

/** Rewrites one node, whose expression has `rows` rows, into one that generated code can read. */
type Lowering = (expr: RowExpr, rows: number) => Lowered;

/** What a program takes from the larger one that it computes a part of. */
export interface Whole {
  readonly faults?: DataBuffer;
  /** The number of the part's first row. */
  readonly firstRow: Argument;
  readonly reaches?: readonly Argument[];
}

/** A compiler's time grows faster than a kernel's length, so a program with more operations than this is never fused. */
const MOST_FUSED_OPERATIONS = 160;
/** Leaves room for a primitive's own members. Each value takes at most two words. */
const MOST_FUSED_VALUES = MOST_WORDS / 2 - 32;

const scratch = new DataView(new ArrayBuffer(8));

/** Adds a scalar's bytes, as 64-bit words. */
function pushWords(data: ArrayData, values: Argument[]): void {
  const width = widthOf(data.type);
  const view = width > 0 && data.buffers[0].view(data.offset * width, width);
  if (!view) values.push(firstBit(data.buffers[0], data));
  else if (width >= 8) for (let at = 0; at < width; at += 8) values.push(view.getBigUint64(at, true));
  else values.push(width === 4 ? view.getUint32(0, true) : width === 2 ? view.getUint16(0, true) : view.getUint8(0));
}

/**
 * Some expressions over the same rows, as generated code for a kernel. The code gives the kernel `Row row_at(a, i)`, whose
 * result has `keep`, and each output's value and validity as `v0`, `k0`, `v1`, ...; see row-source.ts.
 */
export class FlatProgram implements Generated {
  readonly steps: Step[] = [];
  /** The step of each condition, and how many steps come before its effect. */
  readonly conditions: { readonly step: number; readonly after: number }[] = [];
  readonly outputs: readonly number[];
  readonly values: Argument[] = [];
  /** One word for each fault code: the first row that raised it. Absent when nothing can fail. */
  readonly faults?: DataBuffer;
  readonly reaches?: readonly Argument[];
  readonly key: Key;
  /** The steps that are not parameters or tables. */
  operations = 0;
  #key = Key.EMPTY;
  #faultCodes = 0;
  readonly #lower: Lowering;
  readonly #numbers = new Map<RowExpr, number>();

  constructor(
    readonly rows: Rows,
    outputs: readonly RowExpr[],
    lower: Lowering,
    whole?: Whole,
  ) {
    this.#lower = lower;
    for (const condition of rows.predicates ?? []) {
      const step = this.#visit(condition);
      this.conditions.push({ step, after: this.steps.length });
      this.#key = this.#key.and("keep").and(step);
    }
    this.outputs = outputs.map((output) => this.#visit(output));
    if (this.#faultCodes > 0) {
      this.faults = whole?.faults ?? DataBuffer.filled(this.#faultCodes * 4, 0xff);
      this.values.push(this.faults, whole?.firstRow);
    }
    this.reaches = whole?.reaches;
    this.key = this.#key.and("outputs").andAll(this.outputs);
  }

  /** Whether it is small enough for one kernel. */
  get canFuse(): boolean {
    return this.operations <= MOST_FUSED_OPERATIONS && this.values.length <= MOST_FUSED_VALUES;
  }

  /** How many tiles of 32 rows a SIMD group should have in flight: `TILES` in GPU forms. */
  get tiles(): number {
    const heavy = this.steps.some(
      ({ node, ctype }) => ctype === "Bytes" || (node.kind === "apply" && (node.op.heavy || node.op.guarded)),
    );
    return heavy || this.steps.length > 48 ? 1 : this.steps.length > 12 ? 4 : 8;
  }

  /** Whether a CPU computes it a row at a time, because some step has no vector form. */
  get isScalar(): boolean {
    return this.steps.some(
      ({ node, ctype }) =>
        ctype === "Bytes" || (node.kind === "apply" && (node.op.guarded || ctype.startsWith("Wide"))),
    );
  }

  output(n: number): Step {
    return this.steps[this.outputs[n]];
  }

  source(): GeneratedSource {
    return rowSource(this);
  }

  #visit(expr: RowExpr): number {
    let number = this.#numbers.get(expr);
    if (number !== undefined) return number;
    const node = this.#lower(expr, this.rows.length);
    const args = "args" in node ? node.args.map((arg) => this.#visit(arg)) : [];
    const ctype = node.ctype ?? ctypeOf(node.type);
    number = this.steps.length;
    if (node.kind !== "parameter" && node.kind !== "table") this.operations++;
    this.#key = this.#key.and(node.kind).and(ctype).andAll(args);
    const faultBase = this.#faultCodes;
    const { accessor, nullable, validWith, data } = this.#describe(node, args, number);
    this.steps.push({ node, ctype, args, faultBase, accessor, nullable, validWith, data });
    this.#numbers.set(expr, number);
    return number;
  }

  /** Adds the node's values, in the order of the members that row-source.ts declares for it. */
  #describe(node: Lowered, args: number[], own: number): Pick<Step, "accessor" | "nullable" | "validWith" | "data"> {
    if (node.kind === "column" && node.reader) {
      const { accessor, validity, shift } = node.reader;
      const allNull = node.type.id === "null";
      this.#key = this.#key.and(allNull ? "null" : accessor.key);
      this.values.push(validity, shift, ...accessor.values);
      return { accessor, nullable: allNull || validity !== undefined, validWith: [own] };
    }
    switch (node.kind) {
      case "column":
      case "lookup": {
        const data = node.data;
        const accessor = accessorOf(data);
        const allNull = data.type.id === "null";
        const nullable = allNull || nullsOf(data) !== undefined;
        this.#key = this.#key.and(allNull ? "null" : accessor.key);
        this.values.push(bitmapStart(nullsOf(data), data), data.offset % 8, ...accessor.values);
        if (node.kind === "column") return { accessor, data, nullable, validWith: [own] };
        this.values.push(data.length);
        return { accessor, nullable: nullable || this.steps[args[0]].nullable };
      }
      case "scalar": {
        const valid = firstIsValid(node.data);
        this.values.push(valid ? 0xffffffff : 0);
        pushWords(node.data, this.values);
        return { data: node.data, nullable: !valid, validWith: [own] };
      }
      case "parameter":
        if (node.type.id === "float64") scratch.setFloat64(0, Number(node.value));
        this.values.push(node.type.id === "float64" ? scratch.getBigUint64(0) : node.value);
        break;
      case "table":
        this.values.push(node.load());
        break;
      case "apply":
        return this.#describeCall(node, args);
    }
    return { nullable: false, validWith: [] };
  }

  #describeCall({ op, faultBase = this.#faultCodes }: Applied, args: number[]): Pick<Step, "nullable" | "validWith"> {
    const faults = op.faults?.length ?? 0;
    if (op.faults) this.values.push(faultBase);
    this.#faultCodes += faults;
    this.#key = this.#key
      .and(op.name)
      .andAll(op.templates ?? [])
      .and(op.nulls)
      .and(faults)
      .and(!op.guarded);
    if (op.nulls === "absorb") return { nullable: false, validWith: [] };
    let nullable = op.nulls === "make";
    let validWith: number[] | undefined = op.nulls ? undefined : [];
    for (const arg of args) {
      const input = this.steps[arg];
      nullable ||= input.nullable;
      if (!input.validWith) validWith = undefined;
      else for (const step of input.validWith) if (!validWith?.includes(step)) validWith?.push(step);
    }
    return { nullable, validWith };
  }
}
