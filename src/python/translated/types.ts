// Polars has one layout for strings and one for lists, and gives most decimals 38 digits. The engine keeps the layout and
// precision that the data has, which costs no conversion, so a Polars type stands for any of several of ours.

import { childFields, type DataType, isBytes, isDecimal, isString, sameType, typeName } from "../../arrow/type.js";
import { BroadheadError } from "../../errors.js";
import { called } from "../../frame/vocabulary/terms.js";
import type { Term } from "../../plan/term.js";
import { typeOf } from "../../plan/traits.js";

/** Whether the values of the type `own` are those of `wanted`, as they are. */
function standsFor(own: DataType, wanted: DataType): boolean {
  if (own.id === "dictionary") return isString(own.value) && isString(wanted);
  if (isBytes(own) && isBytes(wanted)) return isString(own) === isString(wanted) && own.id !== "fixed_size_binary";
  if (own.id === "decimal128" && wanted.id === own.id) {
    return own.scale === wanted.scale && own.precision <= wanted.precision;
  }
  const [ours, theirs] = [childFields(own), childFields(wanted)];
  const sameNesting =
    (wanted.id === "large_list" && (own.id === "list" || own.id === "large_list")) ||
    (wanted.id === "struct" && own.id === "struct" && ours.every(({ name }, i) => name === theirs[i]?.name));
  if (!sameNesting) return sameType(own, wanted);
  return ours.length === theirs.length && ours.every(({ type }, i) => standsFor(type, theirs[i].type));
}

export const castTo = (term: Term, type: DataType): Term =>
  sameType(typeOf(term), type) ? term : called("cast", [term], { targetType: type });

/** A function's result in the type that Polars gives it. Integers wrap, as Polars' narrower sums do. */
export function conformed(term: Term, wanted: DataType): Term {
  const own = typeOf(term);
  if (standsFor(own, wanted)) return term;
  if (!isDecimal(own) || !isDecimal(wanted)) {
    return called("cast", [term], { targetType: wanted, allowIntOverflow: true, allowFloatTruncate: true });
  }
  return castTo(term, {
    ...wanted,
    precision: Math.max(1, Math.min(wanted.precision, own.precision + wanted.scale - own.scale)),
  });
}

/** The types that Polars converts without loss as it reads them. */
const CONVERTED = new Set([
  ...["date64", "time32", "time64", "timestamp", "duration", "decimal32", "decimal64"],
  ...["dictionary", "run_end_encoded", "fixed_size_binary"],
]);

/** A source's column as Polars would have read it. */
export function asRead(column: Term, name: string, wanted: DataType): Term {
  const own = typeOf(column);
  if (standsFor(own, wanted)) return column;
  if (CONVERTED.has(own.id)) return castTo(column, wanted);
  const types = `${typeName(own)} where Polars has ${typeName(wanted)}`;
  throw new BroadheadError("type", `the column ${JSON.stringify(name)} has the type ${types}`);
}
