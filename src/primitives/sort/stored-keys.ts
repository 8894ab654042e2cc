// Sort keys that are already columns of a few plain types, as words and strings.

import type { ArrayData } from "../../arrow/data.js";
import { widthOf } from "../../arrow/layout.js";
import { isBytes, types } from "../../arrow/type.js";
import type { ModuleOptions } from "../../device/module.js";
import { Shader } from "../../device/shader.js";
import { reduceToHost } from "../reduce.js";
import { apply, column, parameter, type RowExpr } from "../rows/row-expr.js";
import { RowProgram } from "../rows/row-program.js";
import { fusedShader } from "../tiers/choose.js";
import { StoredOutputs } from "../tiers/stored.js";
import type { WordKey } from "./sort-words.js";

const shader = "keys/order";

/** A key as a column of int32, int64, float64, wide decimals or bytes. Few types mean few kernels. */
export interface StoredKey {
  readonly descending?: boolean;
  readonly nullsFirst?: boolean;
  readonly data: ArrayData;
}

/** The exponents below all but the zeros, as float64 bits. Finding them takes a pass, which only a large sort repays. */
export function gapOf({ data }: StoredKey): bigint {
  if (data.type.id !== "float64" || data.length < 2 ** 17) return 0n;
  const value = apply({ name: "op_magnitude_less_one", shader }, [column(data)], types.uint64);
  const exponent = reduceToHost([{ op: "min", value }], { length: data.length })[0] >> 52n;
  return exponent > 0n ? (exponent - 1n) << 52n : 0n;
}

export function wordKey({ data, descending, nullsFirst }: StoredKey, gap = 0n): WordKey {
  const value = column(data);
  const flip = parameter(descending ? -1n : 0n);
  const classArgs = [value, parameter(nullsFirst ? 3 : 0)];
  const words = [apply({ name: "op_order_class", shader, nulls: "absorb" }, classArgs, types.uint64)];
  if (isBytes(data.type)) return { words, text: value, flip, descending, nullsFirst };
  const count = widthOf(data.type) / 8;
  if (data.type.id === "float64") {
    words.push(
      apply({ name: "op_float_order_word", shader, nulls: "make" }, [value, flip, parameter(gap)], types.uint64),
    );
  } else if (count <= 1) words.push(apply({ name: "op_order_word", shader }, [value, flip], types.uint64));
  for (let place = count - 1; count > 1 && place >= 0; place--) {
    words.push(apply({ name: "op_wide_order_word", shader, templates: [place] }, [value, flip], types.uint64));
  }
  return { words, flip, nullsFirst };
}

/** The outputs of a program whose rows `compare_parts` can compare. */
function comparedParts(keys: readonly WordKey[]): RowExpr[] {
  return keys.flatMap(({ words, text, flip }) =>
    text ? [...words, apply({ name: "op_directed_text", shader }, [text, flip], types.null, "DirectedText")] : words,
  );
}

/** A kernel that compares rows on their whole keys. Its outputs are those of `leading`, and then the keys' parts. */
export function comparingShader(
  name: string,
  options: ModuleOptions,
  { keys, length, leading = [] }: { keys: readonly WordKey[]; length: number; leading?: readonly RowExpr[] },
): Shader {
  const fused = fusedShader(name, options, new RowProgram({ length }, [...leading, ...comparedParts(keys)]));
  if (fused) return fused;
  const parts = keys.flatMap(({ words, text, descending = false }) =>
    (text ? [...words, text] : words).map((value) => ({ value, descending })),
  );
  const stored = new StoredOutputs(new RowProgram({ length }, [...leading, ...parts.map(({ value }) => value)]), true);
  const directions = parts.map(({ descending }) => descending);
  return new Shader(name, options, stored.asOneRow(directions, leading.length));
}
