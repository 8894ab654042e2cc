// Terms that the verbs write themselves.

import { widthOf } from "../../arrow/layout.js";
import {
  childFields,
  type DataType,
  isInteger,
  isString,
  isTemporal,
  listOf,
  sameType,
  types,
} from "../../arrow/type.js";
import { kindOf } from "../../errors.js";
import { declarationOf } from "../../functions/index.js";
import { commonType } from "../../functions/numbers/promote.js";
import { type GivenOptions, readOptions } from "../../functions/options.js";
import { inClass } from "../../functions/type-class.js";
import { decoded, placeholder } from "../../primitives/rows/row-expr.js";
import { type Call, callTerm, type Term } from "../term.js";
import { typeOf } from "../traits.js";

/** The type without dictionary or run-end encoding. */
export const valueTypeOf = (type: DataType): DataType => decoded(placeholder(type)).type;

/** A call with the defaults of the options that are not given. */
export function called(name: string, args: readonly Term[], options?: GivenOptions): Call {
  return callTerm(name, args, readOptions(name, declarationOf(name).options, options));
}

export const constant = (value: unknown, type?: DataType): Term => ({ kind: "literal", value, type });

/** A resolved term in a type that `supertypeOf` gave. An integer that a float cannot hold is rounded. */
export function widened(term: Term, type: DataType): Term {
  if (sameType(typeOf(term), type)) return term;
  if (typeOf(term).id === "null") return constant(null, type);
  return called("cast", [term], { targetType: type, allowFloatTruncate: inClass(type, "floating") });
}

/** The type in which values of all these types can share a column, or undefined if there is none. */
export function supertypeOf(given: readonly DataType[]): DataType | undefined {
  const known = given.filter(({ id }) => id !== "null");
  if (known.every((type) => sameType(type, known[0]))) return known[0] ?? types.null;
  const all = known.map(valueTypeOf);
  if (all.every((type) => inClass(type, "list"))) {
    const item = supertypeOf(all.map((type) => childFields(type)[0].type));
    return item && listOf(item, all.some(({ id }) => id.startsWith("large_")) ? "large_list" : "list");
  }
  const isPrintable = (type: DataType): boolean => type.id === "bool" || inClass(type, "number") || isTemporal(type);
  if (all.some(isString) && all.some(isPrintable)) return supertypeOf(all.filter((type) => !isPrintable(type)));
  if (all.some((type) => inClass(type, "number")) && all.some(({ id }) => id === "bool"))
    return supertypeOf(all.filter(({ id }) => id !== "bool"));
  try {
    const common = commonType("concat", all);
    // A float32 holds integers of up to 24 bits.
    return common.id === "float32" && all.some((type) => isInteger(type) && widthOf(type) > 2) ? types.float64 : common;
  } catch (error) {
    if (!kindOf(error)) throw error;
    return undefined;
  }
}
