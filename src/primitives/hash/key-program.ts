// The program that gives the kernels of the hash table each row's keys as one value.

import { widthOf } from "../../arrow/layout.js";
import { types } from "../../arrow/type.js";
import type { ModuleOptions } from "../../device/module.js";
import { Shader } from "../../device/shader.js";
import { once } from "../../once.js";
import { ctypeOf } from "../rows/ctype.js";
import { raiseFaults } from "../rows/faults.js";
import type { FlatProgram } from "../rows/flat-program.js";
import { apply, parameter, type RowExpr } from "../rows/row-expr.js";
import { RowProgram, type Rows } from "../rows/row-program.js";
import { fusedShader } from "../tiers/choose.js";
import { StoredOutputs } from "../tiers/stored.js";

function together(keys: readonly RowExpr[]): RowExpr {
  let all: RowExpr | undefined;
  for (const key of keys) {
    const op = { name: all ? "op_next_key" : "op_first_key", shader: "keys/slots", nulls: "absorb" } as const;
    all = apply(op, all ? [all, key] : [key], types.null, `Keys<${all?.ctype ?? "NoKeys"}, ${ctypeOf(key.type)}>`);
  }
  return all as RowExpr;
}

/** The key as words or a string, which are all equal exactly where the keys are. */
function partsOf(key: RowExpr): RowExpr[] {
  const ctype = ctypeOf(key.type);
  if (ctype === "Bytes") return [key];
  if (!ctype.startsWith("Wide"))
    return [apply({ name: "op_key_word", shader: "keys/stored_row" }, [key], types.uint64)];
  return Array.from({ length: widthOf(key.type) / 8 }, (_, place) =>
    apply({ name: "op_wide_order_word", shader: "keys/order", templates: [place] }, [key, parameter(0)], types.uint64),
  );
}

/** Generic kernels take one key in its own type, and several as a `StoredRow`. */
export class KeyProgram {
  readonly #fused: RowProgram;
  #stored?: StoredOutputs;

  constructor(
    readonly keys: readonly RowExpr[],
    readonly rows: Rows,
  ) {
    this.#fused = new RowProgram(rows, [together(keys)]);
  }

  readonly #generic = once((): FlatProgram => {
    const isOne = this.keys.length === 1;
    const program = isOne ? this.#fused : new RowProgram(this.rows, this.keys.flatMap(partsOf));
    this.#stored = new StoredOutputs(program, !isOne);
    if (!isOne) raiseFaults(program);
    return isOne ? this.#stored.programOf() : this.#stored.asOneRow();
  });

  /** Whether kernels are being fused for this mix of keys. The sample's kernel, which comes first, stands for them all. */
  get isFused(): boolean {
    return fusedShader("common/sample_keys", {}, this.#fused) !== undefined;
  }

  /** For a kernel that takes any kind of key. */
  shader(name: string, options: ModuleOptions = {}): Shader {
    return fusedShader(name, options, this.#fused) ?? new Shader(name, options, this.#generic());
  }

  /** For a kernel that must know the keys' types. Undefined if it would have to be compiled for this mix of them. */
  typedShader(name: string, options: ModuleOptions): Shader | undefined {
    return this.keys.length === 1 ? this.shader(name, options) : fusedShader(name, options, this.#fused);
  }

  /** Raises the keys' faults, and frees what was stored for generic kernels. */
  finish(): void {
    raiseFaults(this.#fused);
    this.#stored?.discard();
  }
}
