// The pieces that Polars' methods are put together from.

import { widthOf } from "../../arrow/layout.js";
import { type DataType, isDecimal, isFloating, isInteger, sameType, types } from "../../arrow/type.js";
import { BroadheadError, kindOf, messageOf } from "../../errors.js";
import { macroTerm, type Term } from "../../plan/term.js";
import { typed } from "../../plan/verbs/resolve.js";
import { called, constant as literal, valueTypeOf } from "../../plan/verbs/terms.js";
import { toTerm } from "../operands.js";

export type TypeOf = (term: Term) => DataType;

export { called, literal };

/** The type of a term's values, which for a dictionary is not the term's own. */
export const valueType = (term: Term, typeOf: TypeOf): DataType => valueTypeOf(typeOf(term));

/** A cast that may round an integer to a float. */
export function castAs(term: Term, type: DataType, typeOf: TypeOf): Term {
  if (sameType(typeOf(term), type)) return term;
  // Arrow's cast refuses a decimal that could not hold every integer of that width.
  if (isInteger(typeOf(term)) && isDecimal(type)) return called("convert", [term], { dtype: type, strict: true });
  return called("cast", [term], { targetType: type, allowFloatTruncate: isFloating(type) });
}

/** Where Polars reads a string as the name of a column, the error for a missing one says how to write text. */
export function nameOrTerm(caller: string, given: unknown, termOf: (value: unknown) => Term = toTerm): Term {
  if (typeof given !== "string") return termOf(given);
  return macroTerm("col", [{ kind: "name", name: given }], ([name], typeOf) => {
    try {
      typeOf(name);
      return name;
    } catch (error) {
      if (kindOf(error) !== "key") throw error;
      const remedy = `In ${caller}, a string names a column. For text, write bh.lit(${JSON.stringify(given)}).`;
      throw new BroadheadError("key", `${messageOf(error)} ${remedy}`);
    }
  });
}

/**
 * Operands in the types in which Polars lets them meet. A plain number beside a float32 is a float32, and an integer
 * beside a float is rounded to a float that is wide enough for most of its values. The rest is left to Arrow's rules.
 */
export function alike(operands: readonly Term[], typeOf: TypeOf): Term[] {
  const isPlain = (term: Term): boolean => term.kind === "literal" && !term.type;
  const others = operands.filter((term) => !isPlain(term)).map((term) => valueType(term, typeOf));
  const isNarrow = others.some(({ id }) => id === "float32") && !others.some(({ id }) => id === "float64");
  const terms = operands.map((term): Term => {
    if (term.kind !== "literal" || term.type) return term;
    if (isNarrow && typeof term.value === "number") return literal(Math.fround(term.value), types.float32);
    return typed(term, others);
  });
  const given = terms.map((term) => valueType(term, typeOf));
  if (!given.some(isFloating) || !given.some(isInteger)) return terms;
  const isWide = given.some((type) => type.id === "float64" || (isInteger(type) && widthOf(type) > 2));
  const float = isWide ? types.float64 : types.float32;
  return terms.map((term, i) => (isInteger(given[i]) ? castAs(term, float, typeOf) : term));
}

/** `x` where the condition is true, and `y` where it is false or null. */
export function either(condition: Term, x: Term, y: Term): Term {
  return called("if_else", [called("coalesce", [condition, literal(false)]), x, y]);
}
