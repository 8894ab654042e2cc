// The rows of a column as JavaScript's values.

import type { ChunkedData } from "../arrow/data.js";
import { checkHeap } from "../arrow/heap.js";
import { toValuesAs, type ValueForm } from "../arrow/values.js";
import { option, optionsClass, readOptions } from "../functions/options.js";
import { optionsObject } from "./ordering.js";

export interface ToArrayOptions {
  /**
   * How 64-bit integers come. With "number", each that a number holds exactly is one, and only the others are bigints.
   * Default: "bigint".
   */
  readonly integers?: "bigint" | "number";
}

const spec = optionsClass("ToArrayOptions", {
  integers: option.choice("It says how 64-bit integers come.", ["bigint", "number"], "bigint"),
});

export function formOf(options: unknown): ValueForm {
  return readOptions("toArray", spec, optionsObject("toArray", options)).integers === "number" ? "numbers" : "exact";
}

export function valuesOf({ chunks, length }: ChunkedData, form: ValueForm = "exact"): unknown[] {
  if (chunks.length === 1) return toValuesAs(chunks[0], form);
  return chunks.flatMap((chunk) => {
    checkHeap(length);
    return toValuesAs(chunk, form);
  });
}
